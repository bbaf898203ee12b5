/* The pool: how a large job is held in memory, and in a pack, without each rank's stacks.
 *
 * A few extreme ranks stay whole. The samples of the others are added together: they keep their
 * stack, run and plain labels, and have LABEL_POOL in place of OWNER_LABELS. So every query that
 * does not tell ranks apart is exact. For those that do, the pool keeps each thread's subtotals,
 * and how each function and call site spreads over the pooled ranks. All of it is sums, minimums
 * and maximums over documents, so the result does not depend on the order or grouping of those. */
#ifndef PSPROF_POOL_H
#define PSPROF_POOL_H

#include "psprof/labels.h"
#include "psprof/timeline.h"

/* With more documents than this, a job is large. */
#define POOL_FROM_DOCUMENTS 256
#define POOL_TITLE "(pooled ranks)"
/* The timed samples of all pooled documents, of which each keeps one at least; and of a whole one.
 */
#define POOL_TIMED_SAMPLES 65536
#define POOL_WHOLE_TIMED_SAMPLES 4096

/* A thread's role and traits as one number. Its samples are pooled with those of its kind. */
#define THREAD_KIND_MAX (ROLE_HELPER * (TRAITS_ALL + 1) + TRAITS_ALL)

static inline uint32_t thread_kind(const struct label_value *thread)
{
        return thread->role * (TRAITS_ALL + 1) + thread->traits;
}

static inline enum thread_role thread_kind_role(uint32_t kind)
{
        return (enum thread_role)(kind / (TRAITS_ALL + 1));
}

static inline uint8_t thread_kind_traits(uint32_t kind)
{
        return kind & TRAITS_ALL;
}

/* A subtotal's stack is the outermost in its OpenMP region, or one of these. */
#define SUBTOTAL_SERIAL NO_INDEX
#define SUBTOTAL_ANY_REGION (NO_INDEX - 1)

/* A spread's activity is that of its call site, or this for the useful work in a function. */
#define SPREAD_OF_FUNCTION ACTIVITY_COUNT

/* The amounts of the pooled ranks that have any in one function or call site. */
struct pool_spread {
        uint32_t stack; /* any that lies there */
        uint16_t activity;
        uint16_t event;
        /* The key ends here. */
        uint64_t min, max;
        int32_t max_rank; /* the lowest, among equals */
        uint32_t rank_count;
};

/* What the pooled processes of a run used in one bin of the wall clock. Documents of unlike length
 * have bins of unlike width, which then lie over each other. */
struct pool_usage {
        uint64_t bin; /* it begins at bin << shift microseconds since 1970 */
        uint32_t shift;
        uint32_t run;
        /* The key ends here. */
        uint64_t values[USAGE_KIND_COUNT];
};

#define POOL_USAGE_SHIFT_MAX 52

struct pool {
        size_t document_count; /* 0 unless there is a pool */
        /* Their labels are their thread's, an activity, a use, and the file or lock waited for. */
        VEC(struct sample) subtotals;
        TABLE(struct pool_spread) spreads;
        TABLE(struct pool_usage) usage;
        bool is_packed;     /* some of it comes from a pack */
        bool lacks_spreads; /* they do not describe the functions or ranks of this report */
        bool is_cut;        /* a filter took samples away, so the subtotals do not hold either */
};

void pool_init(struct pool *pool);
void pool_deinit(struct pool *pool);

/* Joins the spreads of two sets of ranks that have none in common. */
void pool_spread_add(struct pool_spread *sum, const struct pool_spread *added);
/* Adds a document's spans, whose times count from start_us since 1970. */
void pool_add_usage(struct pool *pool, uint32_t run, uint64_t start_us,
                    const usage_span_vec *spans);

#endif
