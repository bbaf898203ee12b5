/* A report's time axis: its slices and its phases. Times count from the start of each run. */
#ifndef PSPROCESS_VIEW_TIMELINE_H
#define PSPROCESS_VIEW_TIMELINE_H

#include "psprof/heap.h"

struct report;

#define LEADERS_MAX 3

struct leading_function {
        uint32_t function; /* a representative, or NO_INDEX for an activity with no known caller */
        const char *name;  /* short */
        double share;      /* of its stretch */
};

/* A stretch of the run, by the first event. Helper threads are left out. */
struct stretch {
        uint64_t from_us;
        uint64_t to_us;
        struct weight weight;
        double threads; /* the mean number that were sampled, in a run; NAN if the event is no time
                         */
        double activities[ACTIVITY_COUNT]; /* shares */
        struct leading_function leaders[LEADERS_MAX];
        size_t leader_count;
        /* Sums over the processes, for one run. Memory is the most at any moment. */
        bool has_usage;
        double usage[USAGE_KIND_COUNT];
        /* Of a phase or a spike: */
        const char *name;    /* what sets it apart from the rest of the run */
        const char *summary; /* its leading activities and functions, in a few words */
        const char *flags;   /* "--from 1.5 --to 4" */
};

typedef VEC(struct stretch) stretch_vec;

struct time_axis {
        bool has_times;   /* every document has a timeline */
        uint64_t from_us; /* the whole run, or what --from and --to leave of it */
        uint64_t to_us;
        const char *flags;  /* that selected it, or NULL */
        uint64_t stride;    /* the greatest of the documents': over 1, figures are estimates */
        stretch_vec slices; /* of equal length, for --timeline */
        stretch_vec phases; /* they cover the axis; none unless the run has distinct ones */
        stretch_vec spikes; /* brief stretches that are unlike what surrounds them */
};

/* One sample of the first event, or one that stands for several. */
struct timed_stack {
        uint64_t time_us;
        uint64_t pid; /* these two are unique over the hosts and runs */
        uint64_t tid;
        uint64_t amount;
        uint32_t sample;
        uint32_t order; /* among those of one time */
};

typedef VEC(struct timed_stack) timed_stack_vec;

/* How many kinds of usage the profile has: the heap is the last. */
static inline int usage_kinds_of(const struct profile *profile)
{
        return heap_event_index(profile, HEAP_EVENT_PEAK) == NO_INDEX ? USAGE_HEAP_KB
                                                                      : USAGE_KIND_COUNT;
}

/* For a view that shows figures over time: notes whether they are estimates, or of several runs. */
void time_axis_diagnose(struct report *report);
/* "--from 1.5 --to 4". A bound of 0 is left out. */
const char *range_flags(struct names *names, uint64_t from_us, uint64_t to_us);

#endif
