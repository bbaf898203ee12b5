/* Putting the merged profile in an order that does not follow the order of reading. */
#include <stdlib.h>
#include <string.h>

#include "psprocess/read/merge.h"

/* Compares the items with these indexes. */
typedef int index_order(const struct merge *merge, uint32_t a, uint32_t b);

struct sorting {
        const struct merge *merge;
        index_order *order;
};

static int compare_indexes(const void *left, const void *right, void *context)
{
        const struct sorting *sorting = context;
        uint32_t a = *(const uint32_t *)left;
        uint32_t b = *(const uint32_t *)right;

        return sorting->order(sorting->merge, a, b) ?: COMPARE(a, b);
}

/* Sorts items, and gives each one's new index by its old one. The caller frees that. */
static uint32_t *rearrange(const struct merge *merge, void *items, size_t count, size_t item_size,
                           index_order *order)
{
        struct sorting sorting = {merge, order};
        AUTO_FREE uint32_t *old_indexes = alloc_zeroed(count + 1, sizeof(uint32_t));
        AUTO_FREE char *sorted = alloc_zeroed(count + 1, item_size);
        uint32_t *new_indexes = alloc_zeroed(count + 1, sizeof(uint32_t));

        for (uint32_t i = 0; i < count; i++)
                old_indexes[i] = i;
        qsort_r(old_indexes, count, sizeof(uint32_t), compare_indexes, &sorting);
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

static bool has_documents(const struct merge *merge, uint32_t run)
{
        return ((const struct run_facts *)table_at(&merge->runs, run))->has_documents;
}

/* Those that --only left empty come last. */
static int order_runs(const struct merge *merge, uint32_t left, uint32_t right)
{
        const struct run_facts *a = table_at(&merge->runs, left);
        const struct run_facts *b = table_at(&merge->runs, right);

        return COMPARE(b->has_documents, a->has_documents) ?: COMPARE(a->start_epoch, b->start_epoch)
               ?: names_compare(a->job, b->job);
}

static int order_documents(const struct merge *merge, uint32_t left, uint32_t right)
{
        const struct document *a = &merge->profile->documents.items[left];
        const struct document *b = &merge->profile->documents.items[right];

        return COMPARE(a->run, b->run) ?: COMPARE(a->rank, b->rank) ?: compare_hosts(a->host, b->host)
               ?: COMPARE(a->pid, b->pid) ?: COMPARE(a->thread, b->thread)
               ?: COMPARE(a->start_epoch, b->start_epoch) ?: names_compare(a->source, b->source);
}

static bool measures_time(const struct sampled_event *event)
{
        return event->is_time || strcmp(event->name, "PAPI_TOT_CYC") == 0 ||
               strcmp(event->name, "cycles") == 0;
}

static int order_events(const struct merge *merge, uint32_t left, uint32_t right)
{
        const struct sampled_event *a = &merge->profile->events.items[left];
        const struct sampled_event *b = &merge->profile->events.items[right];

        /* Time and cycles lead, since the other events explain them. */
        return COMPARE(merge->event_places.items[left], merge->event_places.items[right])
               ?: COMPARE(measures_time(b), measures_time(a))
               ?: names_compare(a->name, b->name) ?: names_compare(b->domain, a->domain)
               ?: COMPARE(a->is_time, b->is_time) ?: COMPARE(a->is_wall, b->is_wall);
}

static int order_groups(const struct merge *merge, uint32_t left, uint32_t right)
{
        const struct group_key *a = table_at(&merge->groups, left);
        const struct group_key *b = table_at(&merge->groups, right);

        return compare_hosts(a->host, b->host) ?: COMPARE(a->number, b->number)
               ?: COMPARE(a->thread, b->thread) ?: names_compare(a->program, b->program);
}

static int compare_samplings(const void *left, const void *right)
{
        return COMPARE(((const struct sampling *)left)->event,
                       ((const struct sampling *)right)->event);
}

static int compare_remarks(const void *left, const void *right)
{
        const struct remark *a = left;
        const struct remark *b = right;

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

void merge_order(struct merge *merge)
{
        struct profile *profile = merge->profile;
        AUTO_FREE uint32_t *runs = REARRANGE(merge, &profile->runs, order_runs);
        AUTO_FREE uint32_t *events = REARRANGE(merge, &profile->events, order_events);

        profile->runs.count = 0;
        for (uint32_t i = 0; i < merge->runs.count; i++)
                profile->runs.count += has_documents(merge, i);
        vec_each(document, &profile->documents) {
                document->run = runs[document->run];
                vec_each(sampling, &document->samplings)
                        sampling->event = events[sampling->event];
                vec_sort(&document->samplings, compare_samplings);
        }
        AUTO_FREE uint32_t *documents = REARRANGE(merge, &profile->documents, order_documents);
        order_machines(profile);
        vec_sort(&profile->remarks, compare_remarks);

        struct group_entry *entries = table_at(&merge->groups, 0);
        for (size_t i = 0; i < merge->groups.count; i++) {
                if (profile->split == SPLIT_RUN)
                        entries[i].key.number = runs[entries[i].key.number];
                if (profile->split == SPLIT_DOCUMENT)
                        entries[i].key.number = documents[entries[i].key.number];
        }
        AUTO_FREE uint32_t *groups =
                rearrange(merge, entries, merge->groups.count, sizeof(*entries), order_groups);
        groups_label(merge, entries, merge->groups.count);
        vec_each(tally, &profile->tallies) {
                tally->event = events[tally->event];
                tally->group = groups[tally->group];
        }
}
