/* Every distinct stack with its labels and weight, for formats that hold samples and not tables. */
#include <stdlib.h>

#include "psprocess/view/attribution.h"
#include "psprocess/view/wait_rows.h"

static uint32_t group_of(const struct report *report, const struct sample *sample)
{
        return label_value_of(report->profile, sample->labels, report->split);
}

static int compare_states(const struct profile *profile, uint32_t a, uint32_t b)
{
        int order = COMPARE(profile_thread_state(profile, a), profile_thread_state(profile, b));

        for (enum label label = LABEL_FILE; label <= LABEL_HELD_LOCK; label++)
                order = order
                                ?: names_compare(wait_name(profile, a, label),
                                                 wait_name(profile, b, label));
        return order
                       ?: names_compare(profile_label_text(profile, a, LABEL_SYSTEM_CALL),
                                        profile_label_text(profile, b, LABEL_SYSTEM_CALL));
}

static int compare_samples(const void *left, const void *right, void *context)
{
        const struct report *report = context;
        const struct numbering *stacks = &report->numbers.stacks;
        const uint32_t *locations = report->numbers.locations.number_of;
        const struct sample *a = left, *b = right;
        const struct stack *first = &report->profile->stacks.items[a->stack];
        const struct stack *second = &report->profile->stacks.items[b->stack];

        return COMPARE(number_of(stacks, first->parent), number_of(stacks, second->parent))
               ?: COMPARE(locations[first->location], locations[second->location])
               ?: COMPARE(group_of(report, a), group_of(report, b)) ?: COMPARE(a->event, b->event)
               ?: compare_states(report->profile, a->labels, b->labels)
               ?: COMPARE(label_value_of(report->profile, a->labels, LABEL_ACTIVITY),
                          label_value_of(report->profile, b->labels, LABEL_ACTIVITY));
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        const struct profile *profile = report->profile;

        (void)argument, (void)err;
        numberings_init(&report->numbers, report);
        numberings_add_stacks(&report->numbers, profile);

        GUARD(result_deinit)
        struct result result = query_run(
                profile, (struct query){BY_STACK, report->numbers.stacks.number_of,
                                        .labels = LABEL_BIT(report->split) | STATE_LABELS |
                                                  WAIT_LABELS | LABEL_BIT(LABEL_ACTIVITY)});

        result_each(found, &result)
                for (size_t event = 0; event < profile->events.count; event++)
                        if (found->weights[event].samples)
                                *vec_push(&report->stack_list) = (struct sample){
                                        report->numbers.stacks.index_of[found->id], found->labels,
                                        event, found->weights[event]};
        vec_sort_with(&report->stack_list, compare_samples, report);
        return true;
}

const struct view stack_list_view = {.needs = NEEDS_INLINE_CHAINS | NEEDS_ACTIVITIES,
                                     .build = build};
