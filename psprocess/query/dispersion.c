/* How IDs' amounts spread over a label's values, one value at a time. */
#include "psprocess/query/samples.h"

static void disperse(struct dispersion *row, uint32_t value, struct weight weight)
{
        if (!row->values_seen++ || weight.amount < row->min)
                row->min = weight.amount;
        if (weight.amount > row->max) {
                row->max = weight.amount;
                row->max_value = value;
        }
        row->sum_of_squares += (double)weight.amount * (double)weight.amount;
        weight_add(&row->total, weight);
}

/* NO_INDEX for a sample that has no part in the dispersion. */
static inline uint32_t value_at(const struct sample_walk *walk, size_t index, size_t event,
                                enum label label)
{
        const struct sample *sample = walk_at(walk, index);

        return sample && sample->event == event
                       ? walk->profile->label_sets.items[sample->labels].values[label]
                       : NO_INDEX;
}

/* The indexes of the event's samples by value. Those of value v end at ends[v]. */
static uint32_t *sort_by_value(const struct sample_walk *walk, size_t event, enum label label,
                               uint32_t *ends)
{
        uint32_t count = 0, value;

        for (uint32_t i = 0; i < walk->count; i++)
                if ((value = value_at(walk, i, event, label)) != NO_INDEX)
                        ends[value]++;
        for (value = 0; value < walk->profile->labels[label].count; value++) {
                uint32_t size = ends[value];

                ends[value] = count;
                count += size;
        }

        uint32_t *sorted = alloc_zeroed(count, sizeof(*sorted));

        for (uint32_t i = 0; i < walk->count; i++)
                if ((value = value_at(walk, i, event, label)) != NO_INDEX)
                        sorted[ends[value]++] = i;
        return sorted;
}

static void disperse_self(const struct profile *profile, const struct query *query,
                          struct dispersion *rows, size_t id_count, size_t event, enum label label)
{
        AUTO_FREE uint32_t *ends = alloc_zeroed(profile->labels[label].count, sizeof(*ends));
        struct sample_walk walk = walk_of(profile, query, LABEL_BIT(label));
        AUTO_FREE uint32_t *sorted = sort_by_value(&walk, event, label, ends);
        AUTO_FREE struct weight *sums = alloc_zeroed(id_count, sizeof(*sums));
        AUTO_VEC index_vec touched = {0};

        for (uint32_t value = 0, next = 0; value < profile->labels[label].count; value++) {
                for (touched.count = 0; next < ends[value]; next++) {
                        const struct sample *sample = walk_at(&walk, sorted[next]);
                        uint32_t id = id_of_sample(profile, query, sample);

                        if (id == NO_INDEX)
                                continue;
                        if (!sums[id].samples)
                                *vec_push(&touched) = id;
                        weight_add(&sums[id], sample->weight);
                }
                vec_each(id, &touched) {
                        if (query->value_scales)
                                sums[*id].amount =
                                        amount_scaled(sums[*id].amount, query->value_scales[value]);
                        disperse(&rows[*id], value, sums[*id]);
                        sums[*id] = (struct weight){0};
                }
        }
}

static int compare_with_rank(const void *rank, const void *value)
{
        return COMPARE(*(const int32_t *)rank, ((const struct label_value *)value)->number);
}

void dispersion_add_spread(struct dispersion *row, const struct profile *profile,
                           const struct pool_spread *spread)
{
        const label_value_table *ranks = &profile->labels[LABEL_RANK];
        const struct label_value *rank = bsearch(&spread->max_rank, ranks->items, ranks->count,
                                                 sizeof(*rank), compare_with_rank);
        uint32_t value = rank ? (uint32_t)(rank - ranks->items) : 0;

        if (!row->values_seen || spread->min < row->min)
                row->min = spread->min;
        if (!row->values_seen ||
            (COMPARE(spread->max, row->max) ?: COMPARE(row->max_value, value)) > 0) {
                row->max = spread->max;
                row->max_value = value;
        }
        row->values_seen += spread->rank_count;
}

/* The query is of the rows and the uses that the pool has its spreads of functions for. */
static void disperse_pool(const struct profile *profile, const struct query *query,
                          struct dispersion *rows, size_t event)
{
        uint32_t id;

        vec_each(spread, &profile->pool.spreads)
                if (spread->activity == SPREAD_OF_FUNCTION && spread->event == event)
                        dispersion_add_spread(&rows[id_of(profile, query, spread->stack)], profile,
                                              spread);
        vec_each(sample, &profile->samples)
                if (sample->event == event && profile_is_pooled(profile, sample->labels) &&
                    (id = id_of_sample(profile, query, sample)) != NO_INDEX)
                        weight_add(&rows[id].total, sample->weight);
}

struct dispersion *query_dispersion(const struct profile *profile, struct query query,
                                    size_t id_count, size_t event, enum label label)
{
        struct dispersion *rows = alloc_zeroed(id_count, sizeof(*rows));
        size_t value_count = profile->labels[label].count;

        if (!query.inclusive)
                disperse_self(profile, &query, rows, id_count, event, label);
        if (label == LABEL_RANK && query.by == BY_LOCATION)
                disperse_pool(profile, &query, rows, event);
        query.only = label;
        for (query.only_value = 0; query.inclusive && query.only_value < value_count;
             query.only_value++) {
                GUARD(result_deinit) struct result result = query_run(profile, query);

                result_each(row, &result)
                        disperse(&rows[row->id], query.only_value, row->weights[event]);
        }
        for (size_t id = 0; id < id_count; id++)
                if (rows[id].values_seen < value_count - query.values_left_out)
                        rows[id].min = 0;
        return rows;
}
