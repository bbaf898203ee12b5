/* Running queries, without recursion. */
#include "psprocess/query/query.h"

#include "psprocess/query/samples.h"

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
