/* Numbers the timed samples' stacks, points, threads and weights. */
#include "psprocess/view/time/timed_index.h"

#include <sys/param.h>

#include "psprocess/view/time/timed_threads.h"
#include "psprocess/view/wait_rows.h"
#include "psprof/timeline.h"

/* All the documents' on the run's axis, with the index's threads for their tasks. */
static void gather_samples(struct timeline *all, const struct profile *profile,
                           const uint32_t *thread_of_set, size_t limit)
{
        GUARD(thinner_deinit) struct thinner thinner;

        vec_each(document, &profile->documents)
                vec_each(timed, &document->timeline.samples) {
                        struct timed_sample *copy = vec_push(&all->samples);

                        *copy = *timed;
                        copy->start_us += document->timeline.offset_us;
                        copy->task = thread_of_set[profile->samples.items[timed->sample].labels];
                }
        thinner_init(&thinner, all, 0);
        thinner_fit(&thinner, limit);
}

/* Gives each stack's number its node, which the caller frees. Only those on the way to a
 * timed sample have one. */
static uint32_t *add_stacks(struct timed_index *index, const struct profile *profile,
                            const struct numbering *order, const timed_sample_vec *samples)
{
        AUTO_FREE bool *is_used = alloc_zeroed(order->count, sizeof(*is_used));
        uint32_t *nodes = alloc_zeroed(order->count, sizeof(*nodes));

        vec_each(timed, samples)
                for (uint32_t stack = profile->samples.items[timed->sample].stack;
                     stack != NO_INDEX && !is_used[number_of(order, stack)];
                     stack = profile->stacks.items[stack].parent)
                        is_used[number_of(order, stack)] = true;
        for (uint32_t number = 0; number < order->count; number++) {
                uint32_t stack = order->index_of[number];
                uint32_t parent = number_of(order, profile->stacks.items[stack].parent);

                if (!is_used[number])
                        continue;
                nodes[number] = (uint32_t)index->stacks.count;
                *vec_push(&index->stacks) = stack;
                *vec_push(&index->parents) = parent == NO_INDEX ? NO_INDEX : nodes[parent];
        }
        return nodes;
}

/* Adds the entry's point and weight where they are new. */
static struct timed_entry make_entry(struct timed_index *index, const struct report *report,
                                     const struct numbering *order, const uint32_t *nodes,
                                     const struct timed_sample *timed)
{
        const struct profile *profile = report->profile;
        const struct sample *sample = &profile->samples.items[timed->sample];
        const uint32_t *values = profile->label_sets.items[sample->labels].values;
        const struct stack_context *context = &profile->contexts.items[sample->stack];
        struct timed_point point = {nodes[number_of(order, sample->stack)],
                                    values[LABEL_ACTIVITY],
                                    values[LABEL_USE],
                                    profile_thread_state(profile, sample->labels),
                                    values[LABEL_SYSTEM_CALL],
                                    number_of(order, context->owner),
                                    number_of(order, context->region),
                                    context->is_whole,
                                    context->call,
                                    wait_name(profile, sample->labels, LABEL_FILE),
                                    wait_name(profile, sample->labels, LABEL_LOCK),
                                    wait_name(profile, sample->labels, LABEL_HELD_LOCK),
                                    sample->stack,
                                    sample->labels};
        struct timed_weight weight = {sample->event, timed->weight};

        return (struct timed_entry){timed->task, table_intern(&index->points.table, &point),
                                    table_intern(&index->weights.table, &weight), timed->start_us,
                                    timed->span_us};
}

static int compare_threads(const void *left, const void *right)
{
        const struct timed_thread *a = left, *b = right;

        return COMPARE(a->group, b->group) ?: COMPARE(a->run, b->run) ?: COMPARE(a->rank, b->rank)
               ?: COMPARE(a->thread, b->thread) ?: COMPARE(a->role, b->role);
}

static int compare_points(const void *left, const void *right)
{
        const struct timed_point *a = left, *b = right;

        return COMPARE(a->parent, b->parent) ?: COMPARE(a->activity, b->activity) ?: COMPARE(a->use, b->use)
               ?: COMPARE(a->state, b->state) ?: COMPARE(a->system_call, b->system_call)
               ?: COMPARE(a->owner, b->owner) ?: COMPARE(a->region, b->region)
               ?: COMPARE(a->is_whole, b->is_whole) ?: names_compare(a->call, b->call) ?: names_compare(a->file, b->file) ?: names_compare(a->lock, b->lock) ?: names_compare(a->held_lock, b->held_lock);
}

static int compare_weights(const void *left, const void *right)
{
        const struct timed_weight *a = left, *b = right;

        return COMPARE(a->event, b->event) ?: COMPARE(a->weight.samples, b->weight.samples)
               ?: COMPARE(a->weight.amount, b->weight.amount);
}

static int compare_entries(const void *left, const void *right)
{
        const struct timed_entry *a = left, *b = right;

        return COMPARE(a->thread, b->thread) ?: COMPARE(a->start_us, b->start_us) ?: COMPARE(a->point, b->point)
               ?: COMPARE(a->weight, b->weight) ?: COMPARE(a->span_us, b->span_us);
}

/* Sorts a table, and gives each old index's new one, which the caller frees. */
static uint32_t *sort_keys(struct table *keys, int (*compare)(const void *, const void *))
{
        uint32_t *places = alloc_zeroed(keys->count, sizeof(*places));
        AUTO_FREE unsigned char *copy = alloc_zeroed(keys->count, keys->entry_size);
        struct table sorted = table_empty(keys->key_size, keys->entry_size);

        if (keys->count) {
                memcpy(copy, keys->entries, keys->count * keys->entry_size);
                qsort(copy, keys->count, keys->entry_size, compare);
        }
        for (size_t i = 0; i < keys->count; i++) {
                const void *key = copy + i * keys->entry_size;

                places[table_index_of(keys, table_find(keys, key))] = table_intern(&sorted, key);
        }
        table_deinit(keys);
        *keys = sorted;
        return places;
}

void timed_index_init(struct timed_index *index, const struct report *report,
                      const struct timed_limits *limits)
{
        *index = (struct timed_index){
                .points.table = table_empty(offsetof(struct timed_point, stack),
                                            sizeof(struct timed_point)),
                .threads.table = table_empty(offsetof(struct timed_thread, merged),
                                             sizeof(struct timed_thread)),
                .weights.table = table_of_keys(struct timed_weight)};

        GUARD(numberings_deinit) struct numberings numbers = {0};
        GUARD(timeline_deinit) struct timeline all = {1};
        AUTO_FREE uint32_t *thread_of_set = timed_threads_add(index, report, limits);

        gather_samples(&all, report->profile, thread_of_set, limits->samples);
        index->stride = MAX(all.stride, report->axis.stride);
        numberings_init(&numbers, report);
        numberings_add_stacks(&numbers, report->profile);

        AUTO_FREE uint32_t *nodes =
                add_stacks(index, report->profile, &numbers.stacks, &all.samples);

        vec_each(timed, &all.samples)
                *vec_push(&index->entries) =
                        make_entry(index, report, &numbers.stacks, nodes, timed);
        vec_deinit(&all.samples);

        AUTO_FREE uint32_t *threads = sort_keys(&index->threads.table, compare_threads);
        AUTO_FREE uint32_t *points = sort_keys(&index->points.table, compare_points);
        AUTO_FREE uint32_t *weights = sort_keys(&index->weights.table, compare_weights);

        vec_each(entry, &index->entries) {
                entry->thread = threads[entry->thread];
                entry->point = points[entry->point];
                entry->weight = weights[entry->weight];
        }
        vec_sort(&index->entries, compare_entries);
}

void timed_index_deinit(struct timed_index *index)
{
        vec_deinit(&index->stacks);
        vec_deinit(&index->parents);
        table_deinit(&index->points.table);
        table_deinit(&index->threads.table);
        table_deinit(&index->weights.table);
        vec_deinit(&index->entries);
}
