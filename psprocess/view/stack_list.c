/* Every distinct stack with its labels and weight, for formats that hold samples and not tables. */
#include <stdlib.h>

#include "psprocess/view/report.h"

#define DOING (LABEL_BIT(LABEL_STATE) | LABEL_BIT(LABEL_SYSTEM_CALL))

static int compare_samples(const void *left, const void *right, void *context)
{
        const struct report *report = context;
        const struct profile *profile = report->profile;
        const struct numberings *numbers = &report->numbers;
        const struct sample *a = left, *b = right;
        const struct stack *first = &profile->stacks.items[a->stack];
        const struct stack *second = &profile->stacks.items[b->stack];

        return COMPARE(number_of(&numbers->stacks, first->parent), number_of(&numbers->stacks, second->parent))
               ?: COMPARE(number_of(&numbers->locations, first->location), number_of(&numbers->locations, second->location))
               ?: COMPARE(profile->label_sets.items[a->labels].values[report->split], profile->label_sets.items[b->labels].values[report->split])
               ?: COMPARE(a->event, b->event)
               ?: COMPARE(profile_thread_state(profile, a->labels), profile_thread_state(profile, b->labels))
               ?: names_compare(profile_label_text(profile, a->labels, LABEL_SYSTEM_CALL), profile_label_text(profile, b->labels, LABEL_SYSTEM_CALL));
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        const struct profile *profile = report->profile;

        (void)argument, (void)err;
        numberings_init(&report->numbers, report);
        numberings_add_stacks(&report->numbers, profile);

        GUARD(result_deinit)
        struct result result =
                query_run(profile, (struct query){BY_STACK, report->numbers.stacks.number_of,
                                                  .labels = LABEL_BIT(report->split) | DOING});

        result_each(found, &result)
                for (size_t event = 0; event < profile->events.count; event++)
                        if (found->weights[event].samples)
                                *vec_push(&report->stack_list) = (struct sample){
                                        report->numbers.stacks.index_of[found->id], found->labels,
                                        event, found->weights[event]};
        if (report->stack_list.items)
                qsort_r(report->stack_list.items, report->stack_list.count, sizeof(struct sample),
                        compare_samples, report);
        return true;
}

const struct view stack_list_view = {.needs = NEEDS_INLINE_CHAINS, .labels = DOING, .build = build};
