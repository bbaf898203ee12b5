/* The cost of each instruction, and of each call from it to a function. */
#include "psprocess/view/report.h"

static uint32_t cost_of(struct report *report, uint32_t location, uint32_t callee)
{
        struct call_cost key = {number_of(&report->numbers.locations, location), callee};

        return table_intern(&report->call_costs.table, &key);
}

static void weigh(struct report *report, struct query query)
{
        const struct result *result = report_query(report, query);

        result_each(found, result)
                report->call_costs.items[found->id].weights = found->weights;
}

/* Those without samples come last. */
static int compare_costs(const void *left, const void *right)
{
        const struct call_cost *a = left, *b = right;

        return COMPARE(!a->weights, !b->weights) ?: COMPARE(a->location, b->location)
               ?: COMPARE(a->callee, b->callee);
}

/* Readers add up the calls into a function, so a call counts only where the function is not on the
 * stack already: recursion counts once. */
static bool build(struct report *report, const char *argument, struct error *err)
{
        const struct profile *profile = report->profile;
        AUTO_FREE uint32_t *holders = alloc_zeroed(profile->locations.count, sizeof(*holders));
        AUTO_VEC index_vec own = {0};
        AUTO_VEC index_vec calls = {0};

        (void)argument, (void)err;
        numberings_init(&report->numbers, report);
        numberings_add_stacks(&report->numbers, profile);
        report->call_costs.table =
                table_empty(offsetof(struct call_cost, weights), sizeof(struct call_cost));
        for (uint32_t i = 0; i < profile->locations.count; i++) {
                holders[i] = number_of_holder(&report->numbers, profile, i);
                *vec_push(&own) = cost_of(report, i, NO_INDEX);
        }

        AUTO_FREE bool *counts = query_outermost(profile, (struct query){BY_LOCATION, holders});

        vec_each(stack, &profile->stacks)
                *vec_push(&calls) =
                        stack->parent != NO_INDEX && counts[stack - profile->stacks.items]
                                ? cost_of(report, profile->stacks.items[stack->parent].location,
                                          holders[stack->location])
                                : NO_INDEX;
        weigh(report, (struct query){BY_LOCATION, own.items});
        weigh(report, (struct query){BY_STACK, calls.items, .inclusive = true});
        table_drop_index(&report->call_costs.table);
        vec_sort(&report->call_costs, compare_costs);
        while (report->call_costs.count &&
               !report->call_costs.items[report->call_costs.count - 1].weights)
                report->call_costs.count--;
        return true;
}

const struct view call_graph_view = {.needs = NEEDS_INLINE_CHAINS, .build = build};
