/* --by: each event's balance, the table of the groups, and the summaries of each. */
#include <ctype.h>

#include "psprocess/view/balance.h"
#include "psprocess/view/summaries.h"

/* Without --top, these keep the report readable however many groups there are. */
#define GROUPS_LISTED 32
#define GROUPS_SPLIT 16
#define ROWS_A_GROUP 10
/* Of more groups than GROUPS_SPLIT. Ranks and hosts run one program, so fewer say as much. */
#define HEAVIEST_SPLIT 8
#define HEAVIEST_PEERS_SPLIT 2

static void list_groups(struct report *report)
{
        struct profile *profile = report->profile;
        const char *name = label_kinds[report->split].name;
        const char *column = names_printf(&profile->names, "%c%s", toupper(name[0]), name + 1);
        struct breakdown list = {"group", names_printf(&profile->names, "%s Summary", column),
                                 column, report->totals};
        const struct balance *first = report->balances.items;

        vec_each(group, &first->heaviest_groups) {
                struct row row = row_labelled(report_groups(report)->items[*group].title);
                struct weight *totals = report_new_weights(report, 1);

                vec_each(each, &report->balances)
                        totals[each->event] = each->group_totals[*group];
                row.self = totals;
                *vec_push(&list.rows) = row;
        }
        rows_limit(report, &list.rows, report->totals, report->request->top ?: GROUPS_LISTED,
                   false);
        *vec_push(&report->group_summaries) = list;
}

static void summarize_group(struct report *report, uint32_t group)
{
        static const char *const kinds[SUMMARY_COUNT] = {"group-module", "group-file",
                                                         "group-function", "group-line"};
        struct query filter = {.only = report->split, .only_value = group};
        const struct weight *whole = result_find(report_query(report, filter), 0);

        for (enum summary_kind kind = 0; whole && kind < SUMMARY_COUNT; kind++) {
                struct breakdown table = {kinds[kind],
                                          names_printf(&report->profile->names, "%s Summary of %s",
                                                       summary_name(kind),
                                                       report_groups(report)->items[group].title),
                                          summary_name(kind), whole};

                summary_add_rows(report, kind, filter, &table.rows);
                rows_limit(report, &table.rows, whole, report->request->top ?: ROWS_A_GROUP, false);
                *vec_push(&report->group_summaries) = table;
        }
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        size_t count = report_groups(report)->count;
        bool are_peers = report->split == LABEL_RANK || report->split == LABEL_HOST;

        (void)err;
        for (uint32_t event = 0; event < report->profile->events.count; event++)
                balance_init(vec_push(&report->balances), report, event);
        if (!report->balances.items)
                return true;
        list_groups(report);
        if (request_has_view(report->request))
                return true;
        if (count <= GROUPS_SPLIT) {
                for (uint32_t group = 0; group < count; group++)
                        summarize_group(report, group);
                return true;
        }
        for (size_t i = 0; i < (are_peers ? HEAVIEST_PEERS_SPLIT : HEAVIEST_SPLIT); i++)
                summarize_group(report, report->balances.items->heaviest_groups.items[i]);
        diagnose(report->profile, DIAG_HEAVIEST_GROUPS, count, argument);
        return true;
}

/* Stores the name of a label. */
static bool set_key(void *field, const char *value, struct error *err)
{
        static const char *const keys[] = {"thread", "process", "rank", "host", NULL};
        int chosen = cli_choose(value, keys, err);

        return chosen >= 0 && cli_set_string(field, keys[chosen], err);
}

const struct view groups_view = {
        .flag = {0, "by", "KEY", set_key,
                 .help = "split by thread, process, rank or host, and show the imbalance"},
        .shows = SHOWS_GROUPS,
        .build = build,
};
