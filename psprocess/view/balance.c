/* Each function's spread over the groups, and each group's own tables. */
#include "psprocess/view/balance.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "psprocess/analysis/groups.h"
#include "psprocess/analysis/ledger.h"
#include "psprocess/view/summaries.h"

/* Without --top, these keep the report readable however many groups there are. */
#define GROUPS_LISTED 32
#define GROUPS_SPLIT 16
#define ROWS_A_GROUP 10
/* Of more groups than GROUPS_SPLIT. Ranks and hosts run one program, so fewer say as much. */
#define HEAVIEST_SPLIT 8
#define HEAVIEST_PEERS_SPLIT 2

static struct spread spread_of(const struct profile *profile, uint32_t function,
                               const struct dispersion *row)
{
        return (struct spread){
                .function = function,
                .min = row->min,
                .mean = profile->groups.count
                                ? (double)row->total.amount / (double)profile->groups.count
                                : 0,
                .max = row->max,
                .max_group = row->max_group,
        };
}

static int compare_spreads(const void *left, const void *right, void *context)
{
        const struct report *report = context;
        const struct spread *a = left;
        const struct spread *b = right;
        int order = COMPARE((double)b->max - b->mean, (double)a->max - a->mean);

        if (!order)
                order = COMPARE(b->max, a->max);
        return order ? order
                     : strcmp(report->function_labels[a->function],
                              report->function_labels[b->function]);
}

static void spread_functions(struct report *report, struct balance *balance)
{
        const struct profile *profile = report->profile;
        AUTO_FREE uint32_t *function_of = alloc_zeroed(profile->sites.count, sizeof(*function_of));

        for (size_t i = 0; i < profile->sites.count; i++)
                function_of[i] = report_function_of(report, &profile->sites.items[i]);

        AUTO_FREE struct dispersion *rows =
                groups_disperse(profile, balance->event, function_of, profile->functions.count);

        for (uint32_t i = 0; i < profile->functions.count; i++)
                if (rows[i].max)
                        *vec_push(&balance->functions) = spread_of(profile, i, &rows[i]);
        if (balance->functions.items)
                qsort_r(balance->functions.items, balance->functions.count, sizeof(struct spread),
                        compare_spreads, report);
}

static int compare_groups(const void *left, const void *right, void *context)
{
        const struct weight *totals = context;
        uint32_t a = *(const uint32_t *)left;
        uint32_t b = *(const uint32_t *)right;

        return totals[a].amount != totals[b].amount ? COMPARE(totals[b].amount, totals[a].amount)
                                                    : COMPARE(a, b);
}

static struct balance *balance_of(struct report *report, uint32_t event)
{
        const struct profile *profile = report->profile;
        AUTO_FREE struct dispersion *whole = groups_disperse(profile, event, NULL, 1);
        struct balance *balance = alloc_zeroed(1, sizeof(*balance));

        balance->event = event;
        balance->whole = spread_of(profile, NO_INDEX, whole);
        balance->group_totals = alloc_zeroed(profile->groups.count, sizeof(struct weight));
        vec_each(tally, &profile->tallies)
                if (tally->event == event)
                        weight_add(&balance->group_totals[tally->group], tally->weight);
        for (uint32_t i = 0; i < profile->groups.count; i++)
                *vec_push(&balance->heaviest_groups) = i;
        qsort_r(balance->heaviest_groups.items, profile->groups.count, sizeof(uint32_t),
                compare_groups, balance->group_totals);
        spread_functions(report, balance);
        return balance;
}

void balance_add(struct report *report)
{
        size_t events = report->request->by ? report->profile->events.count : 1;
        struct balance **end = &report->balance;

        for (uint32_t event = 0; event < events && report->profile->groups.count; event++) {
                *end = balance_of(report, event);
                end = &(*end)->next;
        }
}

static void list_groups(struct report *report)
{
        struct profile *profile = report->profile;
        size_t events = profile->events.count;
        struct weight *totals = report_new_weights(report, profile->groups.count);
        const char *name = split_name(profile->split);
        const char *column = names_printf(&profile->names, "%c%s", toupper(name[0]), name + 1);
        struct breakdown list = {"group", names_printf(&profile->names, "%s Summary", column),
                                 column, report->totals};

        vec_each(tally, &profile->tallies)
                weight_add(&totals[tally->group * events + tally->event], tally->weight);
        vec_each(group, &report->balance->heaviest_groups) {
                struct row row = row_labelled(profile->groups.items[*group].label);

                row.self = &totals[*group * events];
                *vec_push(&list.rows) = row;
        }
        rows_limit(report, &list.rows, report->totals,
                   report->request->top ? report->request->top : GROUPS_LISTED, false);
        *vec_push(&report->group_summaries) = list;
}

static void split_group(struct report *report, uint32_t group)
{
        static const char *const kinds[SUMMARY_COUNT] = {"group-module", "group-file",
                                                         "group-function", "group-line"};
        struct profile *profile = report->profile;
        row_vec rows[SUMMARY_COUNT] = {0};
        const struct weight *whole = summaries_of_group(
                report, group, report->request->top ? report->request->top : ROWS_A_GROUP, rows);

        for (enum summary_kind kind = 0; kind < SUMMARY_COUNT; kind++) {
                const char *title =
                        names_printf(&profile->names, "%s Summary of %s", summary_name(kind),
                                     profile->groups.items[group].label);

                if (rows[kind].count)
                        *vec_push(&report->group_summaries) = (struct breakdown){
                                kinds[kind], title, summary_name(kind), whole, rows[kind]};
        }
}

void balance_add_summaries(struct report *report)
{
        struct profile *profile = report->profile;
        const struct balance *balance = report->balance;
        size_t count = profile->groups.count;
        bool are_peers = profile->split == SPLIT_RANK || profile->split == SPLIT_HOST;

        if (!balance)
                return;
        list_groups(report);
        if (request_has_view(report->request))
                return;
        if (count <= GROUPS_SPLIT) {
                for (uint32_t group = 0; group < count; group++)
                        split_group(report, group);
                return;
        }
        for (size_t i = 0; i < (are_peers ? HEAVIEST_PEERS_SPLIT : HEAVIEST_SPLIT); i++)
                split_group(report, balance->heaviest_groups.items[i]);
        profile_note(profile,
                     "Only the heaviest of the %zu have tables of their own here; "
                     "--only %s=VALUE shows any one in full.",
                     count, split_name(profile->split));
}
