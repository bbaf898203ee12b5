/* The timed samples, for a reader that adds up ranges of time by itself, as the HTML page does.
 *
 * A timed sample belongs to a thread and to a point: a stack, with what the thread was doing there.
 * The stacks, and then the points as their leaves, are the nodes of a forest. Every order follows
 * the content, and not the order of reading. */
#ifndef PSPROCESS_VIEW_TIME_TIMED_INDEX_H
#define PSPROCESS_VIEW_TIME_TIMED_INDEX_H

#include "psprocess/view/report.h"

/* Values of labels. With a thread of NO_INDEX it stands for several: those of a group, or with no
 * group either, all that belong to none of the index's other groups. */
struct timed_thread {
        uint32_t group; /* of the index's split */
        uint32_t run;
        uint32_t rank;
        uint32_t thread;
        uint32_t role; /* a thread_role. Helpers are never merged with others. */
        /* The key ends here. */
        uint32_t merged; /* how many it stands for */
};

struct timed_point {
        uint32_t parent; /* the node of its stack */
        uint32_t activity;
        uint32_t use;
        uint32_t state; /* a thread_state */
        uint32_t system_call;
        /* Filters make stacks equal whose contexts differ. owner and region are stacks' numbers. */
        uint32_t owner;
        uint32_t region;
        uint32_t is_whole;
        const char *call;
        const char *file, *lock, *held_lock; /* their titles, or NULL */
        /* The key ends here. */
        uint32_t stack;  /* one of the profile's that has all this */
        uint32_t labels; /* and such a set */
};

struct timed_weight {
        uint64_t event;
        struct weight weight;
};

struct timed_entry {
        uint32_t thread;
        uint32_t point;
        uint32_t weight;
        uint64_t start_us; /* on the run's axis */
        uint64_t span_us;
};

struct timed_limits {
        size_t samples;       /* more are thinned */
        size_t threads;       /* more are merged within their groups */
        size_t groups;        /* of more, only those that is_named marks stay apart */
        const bool *is_named; /* for each of the report's groups; NULL if they are not too many */
};

struct timed_index {
        enum label split;  /* the report's, or the ranks where the reader pooled some */
        bool has_pool;     /* it did: some samples have no thread */
        bool is_partial;   /* not every group and thread of the report is apart */
        uint64_t stride;   /* the axis's, or more after thinning */
        index_vec stacks;  /* for each of the first nodes, the profile's stack */
        index_vec parents; /* of those nodes: an earlier one, or NO_INDEX */
        TABLE(struct timed_point) points;
        TABLE(struct timed_thread) threads; /* by group */
        TABLE(struct timed_weight) weights;
        VEC(struct timed_entry) entries; /* by thread and start */
};

/* The report must have activities and a split. */
void timed_index_init(struct timed_index *index, const struct report *report,
                      const struct timed_limits *limits);
void timed_index_deinit(struct timed_index *index);

static inline uint32_t timed_point_node(const struct timed_index *index,
                                        const struct timed_point *point)
{
        return (uint32_t)(index->stacks.count + (size_t)(point - index->points.items));
}

#endif
