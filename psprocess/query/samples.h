/* The samples that a query takes, and their IDs. */
#ifndef PSPROCESS_QUERY_SAMPLES_H
#define PSPROCESS_QUERY_SAMPLES_H

#include "psprocess/query/query.h"

static inline uint32_t leaf_of(const struct query *query, const struct sample *sample)
{
        return query->tree ? query->tree->node_of_stack[sample->stack] : sample->stack;
}

static inline uint32_t id_of(const struct profile *profile, const struct query *query,
                             uint32_t index)
{
        if (query->by == BY_LOCATION)
                index = profile->stacks.items[index].location;
        return query->ids ? query->ids[index] : index;
}

static inline bool is_wanted(const struct profile *profile, const struct query *query,
                             const struct sample *sample)
{
        if (query->sets && !query->sets[sample->labels])
                return false;
        return !query->only ||
               profile->label_sets.items[sample->labels].values[query->only] == query->only_value;
}

static inline uint32_t id_of_sample(const struct profile *profile, const struct query *query,
                                    const struct sample *sample)
{
        if (!is_wanted(profile, query, sample))
                return NO_INDEX;
        if (query->by == BY_NOTHING)
                return 0;
        return id_of(profile, query,
                     query->by == BY_LABEL_SET ? sample->labels : leaf_of(query, sample));
}

/* What a query adds up: the profile's samples and then, if they stand in for the pool's, its
 * subtotals. */
struct sample_walk {
        const struct profile *profile;
        bool takes_subtotals;
        size_t count;
};

static inline struct sample_walk walk_of(const struct profile *profile, const struct query *query,
                                         unsigned labels)
{
        bool takes_subtotals = labels & OWNER_LABELS && !profile->pool.is_cut &&
                               profile->pool.document_count &&
                               (query->by == BY_NOTHING || query->by == BY_LABEL_SET);

        return (struct sample_walk){profile, takes_subtotals,
                                    profile->samples.count +
                                            (takes_subtotals ? profile->pool.subtotals.count : 0)};
}

/* NULL for one that is stood in for. */
static inline const struct sample *walk_at(const struct sample_walk *walk, size_t index)
{
        const struct profile *profile = walk->profile;

        if (index >= profile->samples.count)
                return &profile->pool.subtotals.items[index - profile->samples.count];
        return walk->takes_subtotals &&
                               profile_is_pooled(profile, profile->samples.items[index].labels)
                       ? NULL
                       : &profile->samples.items[index];
}

#endif
