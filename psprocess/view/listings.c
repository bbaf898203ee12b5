/* Choosing the functions to list, and putting their samples on instructions, blocks and loops. */
#include "psprocess/view/listings.h"

#include <stdlib.h>

#include "psprocess/code/blocks.h"
#include "psprocess/view/functions.h"

#define HOT_PERCENT 10

struct candidate {
        const struct report *report;
        uint32_t function;
        const struct weight *weights;
};

static int compare_candidates(const void *left, const void *right)
{
        const struct candidate *a = left;
        const struct candidate *b = right;
        const struct report *report = a->report;

        return weights_compare(report, a->weights, b->weights) ?:
               names_compare(report->function_labels[a->function],
                             report->function_labels[b->function]) ?:
               COMPARE(a->function, b->function);
}

bool listing_holds_site(const struct profile *profile, uint32_t function, const struct site *site,
                        bool inlined_too)
{
        if (!inlined_too && profile->functions.items[function].size > 0)
                return site_outermost(profile, site)->function == function;
        for (uint32_t i = 0; i < site->frame_count; i++) {
                if (site_innermost(profile, site)[i].function == function)
                        return true;
        }
        return false;
}

/* Adds up to count of the eligible functions, by the samples in their own code. */
static void add_heaviest(struct report *report, const bool *eligible, size_t count)
{
        const struct profile *profile = report->profile;
        size_t events = profile->events.count;
        struct weight *weights = report_new_weights(report, profile->functions.count);
        AUTO_VEC VEC(struct candidate) candidates = {0};

        vec_each(tally, &profile->tallies) {
                uint32_t function =
                        site_outermost(profile, &profile->sites.items[tally->site])->function;

                weight_add(&weights[function * events + tally->event], tally->weight);
        }
        for (uint32_t i = 0; i < profile->functions.count; i++) {
                if (eligible[i])
                        *vec_push(&candidates) =
                                (struct candidate){report, i, &weights[i * events]};
        }
        vec_sort(&candidates, compare_candidates);
        for (size_t i = 0; i < candidates.count && i < count; i++)
                vec_push(&report->listings)->function = candidates.items[i].function;
}

bool listings_select(struct report *report, const char *name, struct error *err)
{
        size_t count = report->profile->functions.count;
        AUTO_FREE bool *named = alloc_zeroed(count, sizeof(*named));
        AUTO_FREE bool *eligible = alloc_zeroed(count, sizeof(*eligible));
        AUTO_VEC index_vec found = {0};

        if (!functions_find(report, name, &found, err))
                return false;
        vec_each(function, &found)
                named[report->representatives[*function]] = true;
        for (size_t i = 0; i < count; i++)
                eligible[i] = named[report->representatives[i]];
        vec_each(listing, &report->listings)
                eligible[listing->function] = false;
        add_heaviest(report, eligible, SIZE_MAX);
        return true;
}

void listings_select_hottest(struct report *report, size_t count)
{
        const struct profile *profile = report->profile;
        AUTO_FREE bool *eligible = alloc_zeroed(profile->functions.count, sizeof(*eligible));

        vec_each(tally, &profile->tallies) {
                uint32_t function =
                        site_outermost(profile, &profile->sites.items[tally->site])->function;

                eligible[function] = profile->functions.items[function].size > 0;
        }
        vec_each(listing, &report->listings)
                eligible[listing->function] = false;
        add_heaviest(report, eligible, count);
}

struct heat heat_of(const struct report *report, const struct weight *rows, size_t count)
{
        size_t events = report->profile->events.count;

        for (size_t event = 0; event < events; event++) {
                uint64_t total = 0;
                uint64_t most = 0;

                for (size_t i = 0; i < count; i++) {
                        uint64_t amount = rows[i * events + event].amount;

                        total += amount;
                        most = amount > most ? amount : most;
                }
                if (total > 0) {
                        uint64_t share = (total - 1) / (100 / HOT_PERCENT) + 1;

                        return (struct heat){event, share < most ? share : most};
                }
        }
        return (struct heat){0, UINT64_MAX};
}

static void weigh_instructions(struct report *report, struct listing *listing)
{
        const struct profile *profile = report->profile;
        struct weight *weights = report_new_weights(report, listing->instructions.count);

        listing->weights = report_new_weights(report, 1);
        for (size_t i = 0; i < listing->instructions.count; i++)
                listing->instructions.items[i].weights = &weights[i * profile->events.count];
        vec_each(tally, &profile->tallies) {
                const struct site *site = &profile->sites.items[tally->site];

                if (!listing_holds_site(profile, listing->function, site, false))
                        continue;
                uint32_t index = listing_find_instruction(listing, site->address);

                weight_add(&listing->weights[tally->event], tally->weight);
                if (index != NO_INDEX)
                        weight_add(&listing->instructions.items[index].weights[tally->event],
                                   tally->weight);
        }
        struct heat heat = heat_of(report, weights, listing->instructions.count);

        vec_each(instruction, &listing->instructions)
                instruction->hot = instruction->weights[heat.event].amount >= heat.amount;
}

void listings_weigh(struct report *report)
{
        vec_each(listing, &report->listings) {
                weigh_instructions(report, listing);
                listing_find_blocks(listing);
                listing_find_loops(listing);
                vec_each(loop, &listing->loops)
                        loop->weights = report_new_weights(report, 1);
                vec_each(block, &listing->blocks) {
                        block->weights = report_new_weights(report, 1);
                        for (uint32_t i = 0; i < block->count; i++)
                                weights_add(report, block->weights,
                                            listing->instructions.items[block->first + i].weights);
                        for (uint32_t i = block->loop; i != NO_INDEX;
                             i = listing->loops.items[i].parent)
                                weights_add(report, listing->loops.items[i].weights,
                                            block->weights);
                }
        }
}
