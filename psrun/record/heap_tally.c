/* The sums of the heap's events: Horvitz-Thompson estimates, with their variances. */
#include "psrun/record/heap_tally.h"

#include <math.h>

#include "psprof/clock.h"

void heap_tally_init(struct heap_tally *tally, size_t budget, const struct heap_tally *original)
{
        *tally = (struct heap_tally){.budget = budget};
        tally->sums.table =
                table_empty(offsetof(struct heap_sum, samples), sizeof(struct heap_sum));
        for (size_t i = 0; original && i < original->sums.count; i++)
                table_intern(&tally->sums.table, &original->sums.items[i]);
        for (size_t event = 0; event < HEAP_EVENT_COUNT; event++) {
                tally->timelines[event] =
                        original ? original->timelines[event] : (struct timeline){.stride = 1};
                vec_unshare(&tally->timelines[event].samples);
                thinner_init(&tally->thinners[event], &tally->timelines[event],
                             clock_now_ns() + event);
        }
}

void heap_tally_deinit(struct heap_tally *tally)
{
        for (size_t event = 0; event < HEAP_EVENT_COUNT; event++) {
                thinner_deinit(&tally->thinners[event]);
                timeline_deinit(&tally->timelines[event]);
        }
        table_deinit(&tally->sums.table);
}

/* In place of the task stands the amount's size, so that a block stands only for those like it. */
static void add_timed(struct heap_tally *tally, const struct heap_sum *sum, uint64_t time_ns,
                      double amount)
{
        struct thinner *thinner = &tally->thinners[sum->event];
        struct timed_sample timed = {time_ns / NS_PER_US,
                                     .sample = table_index_of(&tally->sums.table, sum),
                                     .task = (uint32_t)ilogb(1 + amount), .weight = {1}};

        thinner_add(thinner, timed, 0);
        if (thinner->timeline->samples.count > tally->budget)
                thinner_fit(thinner, tally->budget);
}

static void add(struct heap_tally *tally, const struct heap_block *block, enum heap_event event,
                double part, bool is_short_lived)
{
        double amount = part / block->chance;

        if (!(amount > 0))
                return;

        struct heap_sum key = {block->stack, block->thread, event, is_short_lived};
        struct heap_sum *sum = table_insert(&tally->sums.table, &key, NULL);

        sum->samples++;
        sum->amount += amount;
        sum->variance += amount * amount * (1 - block->chance);
        if (tally->budget)
                add_timed(tally, sum, block->time_ns, amount);
}

static void add_allocated(struct heap_tally *tally, const struct heap_block *block,
                          bool is_short_lived)
{
        if (block->is_counted)
                return;
        add(tally, block, HEAP_EVENT_ALLOCATED, (double)block->size, is_short_lived);
        add(tally, block, HEAP_EVENT_ALLOCATIONS, !block->is_rest, is_short_lived);
}

void heap_tally_add_released(struct heap_tally *tally, struct heap_block *block, uint64_t time_ns)
{
        add_allocated(tally, block, time_ns - block->time_ns < HEAP_SHORT_LIFE_MS * NS_PER_MS);
        block->is_counted = true;
}

static void add_visited(void *tally, const struct heap_block *block, bool is_live,
                        double peak_share)
{
        add(tally, block, HEAP_EVENT_PEAK, peak_share * (double)block->size, false);
        if (!is_live)
                return;
        add_allocated(tally, block, false);
        add(tally, block, HEAP_EVENT_LEAKED, (double)block->size, false);
}

void heap_tally_add_heap(struct heap_tally *tally, const struct live_heap *heap)
{
        live_heap_visit(heap, add_visited, tally);
}
