/* Putting the merged profile in an order that does not follow the order of reading. */
#include <stdlib.h>
#include <string.h>

#include "psprocess/read/merge.h"
#include "psprof/sampled_event.h"

/* Compares two items of an array that is not yet rearranged. */
typedef int item_order(const struct merge *merge, const void *a, const void *b);

struct rearranging {
        const struct merge *merge;
        const char *items;
        size_t item_size;
        item_order *order;
};

static int compare_indexes(const void *left, const void *right, void *context)
{
        const struct rearranging *array = context;
        uint32_t a = *(const uint32_t *)left;
        uint32_t b = *(const uint32_t *)right;

        return array->order(array->merge, array->items + a * array->item_size,
                            array->items + b * array->item_size)
                       ?: COMPARE(a, b);
}

/* Sorts items, and gives each one's new index by its old one. The caller frees that. */
static uint32_t *rearrange(const struct merge *merge, void *items, size_t count, size_t item_size,
                           item_order *order)
{
        AUTO_FREE uint32_t *old_indexes = alloc_zeroed(count + 1, sizeof(uint32_t));
        AUTO_FREE char *sorted = alloc_zeroed(count + 1, item_size);
        uint32_t *new_indexes = alloc_zeroed(count + 1, sizeof(uint32_t));

        for (uint32_t i = 0; i < count; i++)
                old_indexes[i] = i;
        qsort_r(old_indexes, count, sizeof(uint32_t), compare_indexes,
                &(struct rearranging){merge, items, item_size, order});
        for (uint32_t i = 0; i < count; i++) {
                new_indexes[old_indexes[i]] = i;
                memcpy(sorted + i * item_size, (char *)items + old_indexes[i] * item_size,
                       item_size);
        }
        if (count)
                memcpy(items, sorted, count * item_size);
        return new_indexes;
}

#define REARRANGE(merge, vec, order)                                                               \
        rearrange(merge, (vec)->items, (vec)->count, vec_item_size(vec), order)

/* node9 comes before node10. */
static int compare_hosts(const char *a, const char *b)
{
        return a && b ? strverscmp(a, b) : names_compare(a, b);
}

/* Those that --only left empty come last. */
static int order_runs(const struct merge *merge, const void *left, const void *right)
{
        const struct run_facts *a = table_find(&merge->runs, &((const struct run *)left)->job);
        const struct run_facts *b = table_find(&merge->runs, &((const struct run *)right)->job);

        return COMPARE(b->has_documents, a->has_documents)
               ?: COMPARE(a->start_epoch, b->start_epoch) ?: names_compare(a->job, b->job);
}

static int order_documents(const struct merge *merge, const void *left, const void *right)
{
        const struct document *a = left;
        const struct document *b = right;

        (void)merge;
        return COMPARE(a->run, b->run) ?: COMPARE(a->rank, b->rank)
               ?: compare_hosts(a->host, b->host) ?: COMPARE(a->pid, b->pid)
               ?: COMPARE(a->thread, b->thread) ?: COMPARE(a->start_epoch, b->start_epoch)
               ?: names_compare(a->source, b->source);
}

static bool measures_time(const struct sampled_event *event)
{
        return event_is_time(event) || strcmp(event->name, "PAPI_TOT_CYC") == 0 ||
               strcmp(event->name, "cycles") == 0;
}

/* Time and cycles lead, since the other events explain them. */
static int order_events(const struct merge *merge, const void *left, const void *right)
{
        const struct sampled_event *first = merge->profile->events.items;
        const struct sampled_event *a = left;
        const struct sampled_event *b = right;

        const char *leader = merge->options->leading_event;

        return COMPARE(event_is_named(b, leader), event_is_named(a, leader)) ?: COMPARE(merge->event_places.items[a - first], merge->event_places.items[b - first])
               ?: COMPARE(measures_time(b), measures_time(a))
               ?: names_compare(a->name, b->name) ?: names_compare(b->domain, a->domain)
               ?: COMPARE(a->unit, b->unit);
}

static int order_values(const struct merge *merge, const void *left, const void *right)
{
        const struct label_value *a = left;
        const struct label_value *b = right;

        (void)merge;
        return COMPARE(a->rank, b->rank) ?: compare_hosts(a->host, b->host) ?: COMPARE(a->number, b->number)
               ?: COMPARE(a->thread, b->thread) ?: names_compare(a->text, b->text);
}

/* A process's rank only breaks ties. */
static int order_processes(const struct merge *merge, const void *left, const void *right)
{
        const struct label_value *a = left;
        const struct label_value *b = right;
        int by_pid = compare_hosts(a->host, b->host) ?: COMPARE(a->number, b->number);

        return by_pid ?: order_values(merge, a, b);
}

static void order_labels(struct merge *merge, const uint32_t *runs, const uint32_t *documents)
{
        struct profile *profile = merge->profile;

        vec_each(value, &profile->labels[LABEL_RUN])
                value->number = runs[value->number];
        vec_each(value, &profile->labels[LABEL_DOCUMENT])
                value->number = documents[value->number];
        for (enum label label = 0; label < LABEL_ACTIVITY; label++) {
                AUTO_FREE uint32_t *values =
                        REARRANGE(merge, &profile->labels[label],
                                  label == LABEL_PROCESS ? order_processes : order_values);

                vec_each(set, &profile->label_sets)
                        if (set->values[label] != NO_INDEX)
                                set->values[label] = values[set->values[label]];
                table_drop_index(&profile->labels[label].table);
        }
        table_drop_index(&profile->label_sets.table);
}

static int compare_samplings(const void *left, const void *right)
{
        return COMPARE(((const struct sampling *)left)->event,
                       ((const struct sampling *)right)->event);
}

static int compare_diagnostics(const void *left, const void *right)
{
        const struct diagnostic *a = left;
        const struct diagnostic *b = right;

        return COMPARE(b->unsampled_seconds, a->unsampled_seconds) ?: strcmp(a->text, b->text);
}

/* Machines take the order of their first documents. */
static void order_machines(struct profile *profile)
{
        size_t count = profile->machines.count;
        AUTO_FREE struct machine *old = alloc_zeroed(count, sizeof(*old));
        AUTO_FREE uint32_t *new_numbers = alloc_zeroed(count, sizeof(uint32_t));
        uint32_t placed = 0;

        memcpy(old, profile->machines.items, count * sizeof(*old));
        vec_each(document, &profile->documents) {
                if (!new_numbers[document->machine]) {
                        profile->machines.items[placed] = old[document->machine];
                        new_numbers[document->machine] = ++placed;
                }
                document->machine = new_numbers[document->machine] - 1;
        }
}

static void renumber_pool(struct pool *pool, const uint32_t *runs, const uint32_t *events)
{
        table_drop_index(&pool->spreads.table);
        table_drop_index(&pool->usage.table);
        vec_each(subtotal, &pool->subtotals)
                subtotal->event = events[subtotal->event];
        vec_each(spread, &pool->spreads)
                spread->event = (uint16_t)events[spread->event];
        vec_each(bin, &pool->usage)
                bin->run = runs[bin->run];
}

void merge_order(struct merge *merge)
{
        struct profile *profile = merge->profile;
        AUTO_FREE uint32_t *runs = REARRANGE(merge, &profile->runs, order_runs);
        AUTO_FREE uint32_t *events = REARRANGE(merge, &profile->events, order_events);

        profile->runs.count = 0;
        for (uint32_t i = 0; i < merge->runs.count; i++)
                profile->runs.count +=
                        ((struct run_facts *)table_at(&merge->runs, i))->has_documents;
        vec_each(document, &profile->documents) {
                document->run = runs[document->run];
                vec_each(sampling, &document->samplings)
                        sampling->event = events[sampling->event];
                vec_each(timed, &document->timeline.samples)
                        timed->event = events[timed->event];
                /* A pack keeps their places, which decide the events' order. */
                if (!merge->options->for_pack)
                        vec_sort(&document->samplings, compare_samplings);
        }
        AUTO_FREE uint32_t *documents = REARRANGE(merge, &profile->documents, order_documents);
        order_machines(profile);
        order_labels(merge, runs, documents);
        vec_sort(&profile->run_diagnostics, compare_diagnostics);
        table_drop_index(&profile->run_diagnostics.table);
        vec_each(sample, &profile->samples)
                sample->event = events[sample->event];
        renumber_pool(&profile->pool, runs, events);
        /* These are a good part of the memory, and are seldom needed again. */
        table_drop_index(&profile->samples.table);
        table_drop_index(&profile->stacks.table);
}
