/* Running queries. Each takes time linear in the samples and the stacks, and nothing recurses. */
#include "psprocess/query/query.h"

void weights_add(const struct profile *profile, struct weight *sum, const struct weight *added)
{
        for (size_t i = 0; i < profile->events.count; i++)
                weight_add(&sum[i], added[i]);
}

int weights_compare(const struct profile *profile, const struct weight *a, const struct weight *b)
{
        for (size_t i = 0; i < profile->events.count; i++)
                if (a[i].amount != b[i].amount)
                        return COMPARE(b[i].amount, a[i].amount);
        return 0;
}

bool weights_are_empty(const struct profile *profile, const struct weight *weights)
{
        for (size_t i = 0; i < profile->events.count; i++)
                if (weights[i].samples)
                        return false;
        return true;
}

/* A query's nodes are those of its call tree, or else the profile's stacks. */

static uint32_t node_count(const struct profile *profile, const struct query *query)
{
        return (uint32_t)(query->tree ? query->tree->nodes.count : profile->stacks.count);
}

static uint32_t parent_of(const struct profile *profile, const struct query *query, uint32_t node)
{
        return query->tree ? query->tree->nodes.items[node].parent
                           : profile->stacks.items[node].parent;
}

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

/* For each label set, the first that agrees with it in the query's labels. */
static uint32_t *group_label_sets(const struct profile *profile, unsigned labels)
{
        uint32_t *firsts = alloc_zeroed(profile->label_sets.count, sizeof(*firsts));
        size_t count = (size_t)__builtin_popcount(labels);
        /* An entry has the values, and then that set. */
        GUARD(table_deinit)
        struct table seen = table_empty(count * sizeof(uint32_t), (count + 1) * sizeof(uint32_t));

        for (uint32_t i = 0; labels && i < profile->label_sets.count; i++) {
                uint32_t entry[LABEL_COUNT + 1], *next = entry;

                for (unsigned rest = labels; rest; rest &= rest - 1)
                        *next++ = profile->label_sets.items[i].values[__builtin_ctz(rest)];
                *next = i;

                uint32_t known = table_intern(&seen, entry);

                firsts[i] = ((uint32_t *)table_at(&seen, known))[count];
        }
        return firsts;
}

/* What a query adds up: the profile's samples and then, if they stand in for the pool's, its
 * subtotals. */
struct sample_walk {
        const struct profile *profile;
        bool takes_subtotals;
        size_t count;
};

static struct sample_walk walk_of(const struct profile *profile, const struct query *query,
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

/* latest holds each ID's last row plus one, which spares nearly all the hashing. */
static inline struct weight *row_weights(struct result *result, index_vec *latest, uint32_t id,
                                         uint32_t labels)
{
        if (id >= latest->count)
                vec_extend(latest, id + 1 - latest->count);

        struct result_row *row =
                latest->items[id] ? table_at(&result->rows, latest->items[id] - 1) : NULL;

        if (!row || row->labels != labels) {
                row = table_insert(&result->rows, &(struct result_row){id, labels}, NULL);
                latest->items[id] = table_index_of(&result->rows, row) + 1;
        }
        return row->weights;
}

bool *query_outermost(const struct profile *profile, struct query query)
{
        uint32_t count = node_count(profile, &query);
        bool *outermost = alloc_zeroed(count, sizeof(*outermost));
        /* These hold a node plus one, or 0. The root above all is number 0. */
        AUTO_FREE uint32_t *first_child = alloc_zeroed(count + 1, sizeof(uint32_t));
        AUTO_FREE uint32_t *next_sibling = alloc_zeroed(count + 1, sizeof(uint32_t));
        AUTO_VEC VEC(bool) is_open = {0}; /* by ID: it is on the path to the current node */

        for (uint32_t node = 0; node < count; node++) {
                uint32_t *first = &first_child[(uint32_t)(parent_of(profile, &query, node) + 1)];

                next_sibling[node + 1] = *first;
                *first = node + 1;
        }
        for (uint32_t parent = 0, next = first_child[0]; next || parent;) {
                uint32_t node = (next ?: parent) - 1;
                uint32_t id = id_of(profile, &query, node);

                if (!next) {
                        if (outermost[node] && id < is_open.count)
                                is_open.items[id] = false;
                        next = next_sibling[parent];
                        parent = parent_of(profile, &query, node) + 1;
                        continue;
                }
                if (id != NO_INDEX && id >= is_open.count)
                        vec_extend(&is_open, id + 1 - is_open.count);
                if (id != NO_INDEX && !is_open.items[id])
                        outermost[node] = is_open.items[id] = true;
                parent = next;
                next = first_child[next];
        }
        return outermost;
}

static void add_inclusive(const struct profile *profile, const struct query *query,
                          struct result *result, index_vec *latest)
{
        size_t events = profile->events.count;
        AUTO_FREE bool *outermost = query_outermost(profile, *query);
        AUTO_FREE struct weight *below =
                alloc_zeroed(node_count(profile, query) * events, sizeof(*below));

        vec_each(sample, &profile->samples)
                if (is_wanted(profile, query, sample))
                        weight_add(&below[leaf_of(query, sample) * events + sample->event],
                                   sample->weight);
        for (uint32_t node = node_count(profile, query); node-- > 0;) {
                const struct weight *weights = &below[node * events];
                uint32_t parent = parent_of(profile, query, node);

                if (weights_are_empty(profile, weights))
                        continue;
                if (parent != NO_INDEX)
                        weights_add(profile, &below[parent * events], weights);
                if (outermost[node])
                        weights_add(profile,
                                    row_weights(result, latest, id_of(profile, query, node), 0),
                                    weights);
        }
}

struct result query_run(const struct profile *profile, struct query query)
{
        AUTO_FREE uint32_t *sets = group_label_sets(profile, query.labels);
        AUTO_VEC index_vec latest = {0};
        struct sample_walk walk = walk_of(profile, &query, query.labels);
        struct result result;

        result.rows = table_empty(sizeof(struct result_row),
                                  sizeof(struct result_row) +
                                          profile->events.count * sizeof(struct weight));
        if (query.inclusive) {
                add_inclusive(profile, &query, &result, &latest);
                return result;
        }
        for (size_t i = 0; i < walk.count; i++) {
                const struct sample *sample = walk_at(&walk, i);
                uint32_t id = sample ? id_of_sample(profile, &query, sample) : NO_INDEX;

                if (id != NO_INDEX)
                        weight_add(&row_weights(&result, &latest, id,
                                                sets[sample->labels])[sample->event],
                                   sample->weight);
        }
        return result;
}

void result_deinit(struct result *result)
{
        table_deinit(&result->rows);
}

const struct weight *result_find(const struct result *result, uint32_t id)
{
        const struct result_row *row = table_find(&result->rows, &(struct result_row){id});

        return row ? row->weights : NULL;
}

const struct result_row *result_row_after(const struct result *result, const struct result_row *row)
{
        size_t next = row ? table_index_of(&result->rows, row) + 1 : 0;

        return next < result->rows.count ? table_at(&result->rows, next) : NULL;
}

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
