/* Choosing the functions to list, and putting their samples on instructions, blocks and loops. */
#include "psprocess/view/listings.h"

#include <stdlib.h>

#include "psprocess/code/blocks.h"
#include "psprocess/view/function_search.h"
#include "psprocess/view/line_costs.h"

#define HOT_PERCENT 10
/* With NEEDS_HOT_CODE, beside the hottest. */
#define CALLER_LISTINGS 20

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

        return weights_compare(report->profile, a->weights, b->weights) ?:
               names_compare(report->function_labels[a->function],
                             report->function_labels[b->function]) ?:
               COMPARE(a->function, b->function);
}

bool listing_holds_location(const struct profile *profile, uint32_t function,
                            const struct location *location, bool inlined_too)
{
        if (!inlined_too && profile->functions.items[function].size > 0)
                return outermost_frame(profile, location)->function == function;
        for (uint32_t i = 0; i < location->frame_count; i++) {
                if (innermost_frame(profile, location)[i].function == function)
                        return true;
        }
        return false;
}

/* For each function, whether it is among the listings. The caller frees the result. */
static bool *listed_functions(const struct profile *profile, const listing_vec *listings)
{
        bool *listed = alloc_zeroed(profile->functions.count, sizeof(*listed));

        vec_each(listing, listings)
                listed[listing->function] = true;
        return listed;
}

/* The samples by the function whose machine code holds them. */
static const struct result *by_holder(struct report *report, bool only_own, bool inclusive)
{
        const struct profile *profile = report->profile;
        AUTO_VEC index_vec holders = {0};

        vec_each(location, &profile->locations)
                *vec_push(&holders) = !only_own || outermost_frame(profile, location)->is_own
                                              ? outermost_frame(profile, location)->function
                                              : NO_INDEX;
        return report_query(report,
                            (struct query){BY_LOCATION, holders.items, .inclusive = inclusive});
}

/* Adds up to count functions that are not listed yet, by the samples in their own code: the named
 * ones, or with NULL any that have such samples. With callers, it takes the user's own functions,
 * by all that they call. */
static void add_heaviest(struct report *report, listing_vec *listings, const bool *named,
                         bool callers, size_t count)
{
        const struct profile *profile = report->profile;
        AUTO_FREE bool *listed = listed_functions(profile, listings);
        AUTO_VEC VEC(struct candidate) candidates = {0};
        const struct result *own = by_holder(report, callers, false);
        const struct result *ranked = callers ? by_holder(report, true, true) : own;

        for (uint32_t i = 0; i < profile->functions.count; i++)
                if (!listed[i] &&
                    (named ? named[report->representatives[i]]
                           : profile->functions.items[i].size && result_find(ranked, i)))
                        *vec_push(&candidates) =
                                (struct candidate){report, i, report_weights_of(report, ranked, i)};
        vec_sort(&candidates, compare_candidates);
        for (size_t i = 0; i < candidates.count && i < count; i++)
                *vec_push(listings) = (struct listing){
                        candidates.items[i].function,
                        report_weights_of(report, own, candidates.items[i].function)};
}

static int compare_by_event(const void *left, const void *right, void *event)
{
        const struct candidate *a = left;
        const struct candidate *b = right;

        return COMPARE(b->weights[*(size_t *)event].amount, a->weights[*(size_t *)event].amount)
                       ?: compare_candidates(a, b);
}

/* Adds those of an event's hottest functions that are not listed yet. */
static void add_hottest_of_event(struct report *report, listing_vec *listings, size_t event)
{
        const struct profile *profile = report->profile;
        AUTO_FREE bool *listed = listed_functions(profile, listings);
        const struct result *own = by_holder(report, false, false);
        AUTO_VEC VEC(struct candidate) candidates = {0};

        result_each(row, own)
                if (profile->functions.items[row->id].size && row->weights[event].amount)
                        *vec_push(&candidates) = (struct candidate){report, row->id, row->weights};
        vec_sort_with(&candidates, compare_by_event, &event);
        for (size_t i = 0; i < candidates.count && i < HOTTEST_LISTINGS; i++)
                if (!listed[candidates.items[i].function])
                        *vec_push(listings) = (struct listing){candidates.items[i].function,
                                                               candidates.items[i].weights};
}

static bool select_named(struct report *report, struct error *err)
{
        AUTO_FREE bool *named = alloc_zeroed(report->profile->functions.count, sizeof(*named));
        AUTO_VEC index_vec found = {0};

        if (!functions_find_each(report, &report->request->functions, &found, err))
                return false;
        vec_each(function, &found)
                named[*function] = true;
        add_heaviest(report, &report->listings, named, false, SIZE_MAX);
        return true;
}

void listings_select_hottest(struct report *report, listing_vec *listings, size_t count)
{
        add_heaviest(report, listings, NULL, false, count);
}

void listings_select_hot_code(struct report *report, listing_vec *listings, size_t times)
{
        listings_select_hottest(report, listings, times * HOTTEST_LISTINGS);
        add_heaviest(report, listings, NULL, true, times * CALLER_LISTINGS);
        for (size_t event = 1; event < report->profile->events.count; event++)
                add_hottest_of_event(report, listings, event);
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
        result_each(sampled, report->by_location) {
                const struct location *location = &profile->locations.items[sampled->id];

                if (!listing_holds_location(profile, listing->function, location, false))
                        continue;
                uint32_t index = listing_find_instruction(listing, location->address);

                weights_add(profile, listing->weights, sampled->weights);
                if (index != NO_INDEX)
                        weights_add(profile, listing->instructions.items[index].weights,
                                    sampled->weights);
        }
        struct heat heat = heat_of(report, weights, listing->instructions.count);

        vec_each(instruction, &listing->instructions)
                instruction->hot = instruction->weights[heat.event].amount >= heat.amount;
}

void listings_decode(struct report *report, listing_vec *listings)
{
        symbols_decode(report->profile, &report->request->symbols, listings);
        vec_each(listing, listings) {
                weigh_instructions(report, listing);
                listing_find_blocks(listing);
                listing_find_loops(listing);
                vec_each(loop, &listing->loops)
                        loop->weights = report_new_weights(report, 1);
                vec_each(block, &listing->blocks) {
                        block->weights = report_new_weights(report, 1);
                        for (uint32_t i = 0; i < block->count; i++)
                                weights_add(report->profile, block->weights,
                                            listing->instructions.items[block->first + i].weights);
                        for (uint32_t i = block->loop; i != NO_INDEX;
                             i = listing->loops.items[i].parent)
                                weights_add(report->profile, listing->loops.items[i].weights,
                                            block->weights);
                }
        }
}

/* Assemblers don't say where a function is defined, and split DWARF may be gone. */
static void define_by_first_line(struct function *function, const struct listing *listing)
{
        if (function->file || listing->instructions.count == 0)
                return;
        function->file = listing->instructions.items[0].file;
        function->line = listing->instructions.items[0].line;
}

static void weigh_calls(struct report *report)
{
        const struct profile *profile = report->profile;
        AUTO_FREE struct listing **listed = alloc_zeroed(profile->functions.count, sizeof(void *));
        AUTO_VEC index_vec functions = {0};
        AUTO_VEC index_vec callers = {0};

        vec_each(listing, &report->listings) {
                listed[listing->function] = listing;
                *vec_push(&functions) = report->representatives[listing->function];
        }
        line_costs_measure(report, &functions);
        vec_each(stack, &profile->stacks)
                *vec_push(&callers) = stack->parent == NO_INDEX
                                              ? NO_INDEX
                                              : profile->stacks.items[stack->parent].location;

        GUARD(result_deinit)
        struct result calls =
                query_run(profile, (struct query){BY_STACK, callers.items, .inclusive = true});

        result_each(row, &calls) {
                const struct location *call = &profile->locations.items[row->id];
                struct listing *listing = listed[outermost_frame(profile, call)->function];
                uint32_t index =
                        listing ? listing_find_instruction(listing, call->address) : NO_INDEX;

                if (index == NO_INDEX)
                        continue;

                struct instruction *instruction = &listing->instructions.items[index];

                instruction->called = instruction->called ?: report_new_weights(report, 1);
                weights_add(profile, instruction->called, row->weights);
        }
}

bool listings_prepare(struct report *report, struct error *err)
{
        const struct request *request = report->request;

        if (report->listings.count)
                return true;
        if (request->functions.count && !select_named(report, err))
                return false;
        if (request->needs & NEEDS_HOT_CODE && !report->is_base)
                listings_select_hot_code(report, &report->listings, 1);
        listings_decode(report, &report->listings);
        if (!report->is_base)
                weigh_calls(report);
        vec_each(listing, &report->listings)
                define_by_first_line(&report->profile->functions.items[listing->function], listing);
        return true;
}
