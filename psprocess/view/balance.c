/* How each function's amount spreads over the groups. */
#include "psprocess/view/balance.h"

#include <stdlib.h>

static struct spread spread_of(const struct report *report, uint32_t function,
                               const struct dispersion *row)
{
        return (struct spread){function, row->min,
                               (double)row->total.amount / (double)report_groups(report)->count,
                               row->max, row->max_value};
}

static int compare_spreads(const void *left, const void *right, void *context)
{
        const struct report *report = context;
        const struct spread *a = left;
        const struct spread *b = right;

        return COMPARE((double)b->max - b->mean, (double)a->max - a->mean)
               ?: COMPARE(b->max, a->max)
               ?: strcmp(report->function_labels[a->function],
                              report->function_labels[b->function]);
}

static void spread_functions(const struct report *report, struct balance *balance)
{
        const struct profile *profile = report->profile;
        AUTO_FREE struct dispersion *rows = query_dispersion(
                profile, (struct query){BY_LOCATION, report->row_ids[SUMMARY_FUNCTION]},
                profile->functions.count, balance->event, report->split);

        for (uint32_t i = 0; i < profile->functions.count; i++)
                if (rows[i].max)
                        *vec_push(&balance->functions) = spread_of(report, i, &rows[i]);
        vec_sort_with(&balance->functions, compare_spreads, (void *)report);
}

static int compare_groups(const void *left, const void *right, void *context)
{
        const struct weight *totals = context;
        uint32_t a = *(const uint32_t *)left;
        uint32_t b = *(const uint32_t *)right;

        return totals[a].amount != totals[b].amount ? COMPARE(totals[b].amount, totals[a].amount)
                                                    : COMPARE(a, b);
}

void balance_init(struct balance *balance, const struct report *report, uint32_t event)
{
        const struct profile *profile = report->profile;
        size_t count = report_groups(report)->count;
        AUTO_FREE struct dispersion *whole =
                query_dispersion(profile, (struct query){0}, 1, event, report->split);
        GUARD(result_deinit)
        struct result groups =
                query_run(profile, (struct query){.labels = LABEL_BIT(report->split)});

        *balance = (struct balance){event};
        balance->whole = spread_of(report, NO_INDEX, whole);
        balance->group_totals = alloc_zeroed(count, sizeof(struct weight));
        result_each(group, &groups)
                balance->group_totals[profile->label_sets.items[group->labels]
                                              .values[report->split]] = group->weights[event];
        for (uint32_t i = 0; i < count; i++)
                *vec_push(&balance->heaviest_groups) = i;
        vec_sort_with(&balance->heaviest_groups, compare_groups, balance->group_totals);
        spread_functions(report, balance);
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        (void)argument, (void)err;
        if (!report->balances.count && report->split != LABEL_RUN &&
            report_groups(report)->count > 1)
                balance_init(vec_push(&report->balances), report, 0);
        return true;
}

/* The first event's, even without --by. */
const struct view balance_view = {.needs = NEEDS_WORKERS, .build = build};
