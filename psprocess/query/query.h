/* The query engine: all grouping, filtering and inclusive counting of a profile's samples.
 *
 * A query says what an ID stands for by giving one to each location, stack, node of the call tree
 * or set of labels. The engine adds up the samples of each ID, and knows nothing of names.
 *
 * In a profile with a pool, a query that keeps OWNER_LABELS apart gets the pool's subtotals if it
 * is by nothing or by label set. If it goes by the code, or the pool is cut, the pooled samples are
 * in rows whose sets lack those labels. */
#ifndef PSPROCESS_QUERY_QUERY_H
#define PSPROCESS_QUERY_QUERY_H

#include <math.h>

#include "psprof/profile.h"

/* Every array of weights has one for each of the profile's events. */

/* The call tree by function, with inlined calls as nodes, depth first and heaviest first. Stacks
 * that were cut short hang under a function of their own. */
struct tree_node {
        uint32_t parent; /* NO_INDEX at a root */
        uint32_t depth;
        uint32_t function;
        bool inlined;
        const struct weight *self;
        const struct weight *inclusive;
};

typedef VEC(struct tree_node) tree_vec;

struct call_tree {
        tree_vec nodes;
        uint32_t *node_of_stack; /* for each stack with samples, its innermost frame's */
        struct weight *weights;
};

enum query_axis { BY_NOTHING, BY_LOCATION, BY_STACK, BY_TREE_NODE, BY_LABEL_SET };

/* All zeroes gives one row, of everything. */
struct query {
        enum query_axis by;
        const uint32_t *ids; /* NO_INDEX leaves samples out. If NULL, an ID is the thing's index. */
        const struct call_tree *tree; /* for BY_TREE_NODE */
        /* A sample counts, once, for every ID on its stack, and not only for its leaf's. */
        bool inclusive;
        unsigned labels; /* LABEL_BITs whose values get rows of their own; not with inclusive */
        enum label only; /* if set, only the samples with this value of that label count */
        uint32_t only_value;
        const bool
                *sets; /* if set, only the samples of the label sets for which it is true count */
        uint32_t values_left_out;   /* for a dispersion: those that sets leaves out on purpose */
        const double *value_scales; /* for a dispersion of self amounts: each value's, or NULL */
};

struct result_row {
        uint32_t id;
        uint32_t labels; /* one of the label sets that have the row's values */
        struct weight weights[];
};

/* The rows that have samples, in no order. */
struct result {
        struct table rows;
};

#define result_each(row, result)                                                                   \
        for (const struct result_row *(row) = result_row_after(result, NULL); (row);               \
             (row) = result_row_after(result, row))

struct result query_run(const struct profile *profile, struct query query);
void result_deinit(struct result *result);
/* For a query without labels: the weights of an ID, or NULL if it has no samples. */
const struct weight *result_find(const struct result *result, uint32_t id);
const struct result_row *result_row_after(const struct result *result,
                                          const struct result_row *row);

/* For each stack or tree node, whether it has an ID that none of its callers has: what inclusive
 * counting goes by. The caller frees the result. */
bool *query_outermost(const struct profile *profile, struct query query);

/* How one ID's amount of one event spreads over a label's values. No samples count as 0. */
struct dispersion {
        struct weight total;
        uint64_t min;
        uint64_t max;
        uint32_t max_value;   /* the first, among equals */
        uint32_t values_seen; /* that have samples */
        double sum_of_squares;
};

/* One for each ID below id_count, which the caller frees. It takes memory for the IDs plus the
 * values, where a query with that label would take their product. Of pooled ranks, it knows by the
 * code only how the useful work in each function spreads over the ranks. */
struct dispersion *query_dispersion(const struct profile *profile, struct query query,
                                    size_t id_count, size_t event, enum label label);

/* Takes the pooled ranks into the minimum and the maximum of a dispersion over the ranks. */
void dispersion_add_spread(struct dispersion *row, const struct profile *profile,
                           const struct pool_spread *spread);

/* representatives and labels give, for each function, the one that stands for it and its name. */
void call_tree_init(struct call_tree *tree, const struct profile *profile,
                    const uint32_t *representatives, const char *const *labels);
/* From the sampled functions to their callers. A node's self weight is that of the stacks that
 * begin there. It gives the depth at which a tree was cut for its size, or 0. */
uint32_t call_tree_invert(struct call_tree *inverted, const struct call_tree *tree,
                          const struct profile *profile, const char *const *labels);
void call_tree_deinit(struct call_tree *tree);

static inline uint64_t amount_scaled(uint64_t amount, double scale)
{
        return scale == 1 ? amount : (uint64_t)fmin((double)amount * scale, (double)INT64_MAX);
}

void weights_add(const struct profile *profile, struct weight *sum, const struct weight *added);
/* Orders the heavier first, by each event in turn. */
int weights_compare(const struct profile *profile, const struct weight *a, const struct weight *b);
bool weights_are_empty(const struct profile *profile, const struct weight *weights);

#endif
