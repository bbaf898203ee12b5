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

static const char *group_column(struct report *report)
{
        const char *name = label_kinds[report->split].name;

        return names_printf(&report->profile->names, "%c%s", toupper(name[0]), name + 1);
}

/* Helpers come last. */
static int compare_totals(const void *left, const void *right, void *context)
{
        const struct load *loads = context;
        uint32_t a = *(const uint32_t *)left;
        uint32_t b = *(const uint32_t *)right;

        return COMPARE(loads[a].is_helper, loads[b].is_helper)
               ?: COMPARE(loads[b].total.amount, loads[a].total.amount) ?: COMPARE(a, b);
}

static void list_groups(struct report *report)
{
        const char *column = group_column(report);
        struct breakdown list = {"group",
                                 names_printf(&report->profile->names, "%s Summary", column),
                                 column, report->totals};
        AUTO_VEC index_vec order = {0};

        for (uint32_t group = 0; group < report_groups(report)->count; group++)
                *vec_push(&order) = group;
        vec_sort_with(&order, compare_totals, report->balances.items->loads);
        vec_each(group, &order) {
                struct row row = row_labelled(report_groups(report)->items[*group].title);
                struct weight *totals = report_new_weights(report, 1);

                vec_each(each, &report->balances)
                        totals[each->event] = each->loads[*group].total;
                row.self = totals;
                *vec_push(&list.rows) = row;
        }
        rows_limit(report, &list.rows, report->totals, report->request->top ?: GROUPS_LISTED,
                   false);
        for (size_t i = 0; order.count > 1 && i < list.rows.count && !list.rows.items[i].is_other;
             i++) {
                const struct label_value *group = &report_groups(report)->items[order.items[i]];

                if (!group->command_line || group->title != list.rows.items[i].label)
                        continue;
                list.closing.title = "Command Lines";
                *vec_push(&list.closing.fields) = (struct field){group->title, group->command_line};
        }
        *vec_push(&report->group_summaries) = list;
}

/* Of many groups, the heaviest and the lightest. */
static void list_loads(struct report *report)
{
        const struct balance *balance = report->balances.items;
        const struct figure_column columns[] = {
                {"work", balance->is_outside_mpi ? "Outside MPI" : "Work", FIGURE_SECONDS},
                {"mpi", "MPI", FIGURE_SECONDS},
                {"openmp", "OpenMP Wait", FIGURE_SECONDS},
                {0}};
        size_t count = balance->heaviest_groups.count,
               shown = report->request->top ?: GROUPS_LISTED;
        double seconds = report->parallel.unit_seconds;
        bool waits = false;

        vec_each(group, &balance->heaviest_groups)
                waits |= balance->loads[*group].mpi || balance->loads[*group].openmp;
        if (!waits || seconds == 0)
                return;

        struct figure_table *table = figure_tables_add(
                &report->figure_tables, "load",
                names_printf(&report->profile->names, "Work and Waiting (seconds%s%s)",
                             report->profile->runs.count > 1 ? " of all runs" : "",
                             count > shown ? "; the heaviest and the lightest" : ""),
                group_column(report), columns);

        for (size_t i = 0; i < count; i++) {
                uint32_t group = balance->heaviest_groups.items[i];
                const struct load *load = &balance->loads[group];

                if (i < shown - shown / 4 || count - i <= shown / 4)
                        figure_table_add_row(table, report_groups(report)->items[group].title,
                                             NO_INDEX,
                                             (struct figure[]){{(double)load->work * seconds},
                                                               {(double)load->mpi * seconds},
                                                               {(double)load->openmp * seconds}});
        }
}

static void diagnose_sums(const struct report *report)
{
        const struct parallel *parallel = &report->parallel;

        if (report->balances.items->is_outside_mpi && parallel->runs > 1 &&
            parallel->efficiency.sees_peers)
                diagnose(report->profile, DIAG_BALANCE_OF_RUNS, parallel->runs,
                         parallel_seconds(parallel, parallel->efficiency.most_outside -
                                                            parallel->efficiency.mean_outside));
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
        bool are_peers = report->split == LABEL_RANK || report->split == LABEL_HOST;

        if (report->request->is_built[view_index(&group_stacks_view)])
                return true;
        if (report->profile->pool.is_cut)
                return error_set(
                        err,
                        "the pack has each pooled %s's totals only for the whole run, without "
                        "filters or "
                        "further rules; leave out those or --by, or give psrun's documents",
                        argument);
        for (uint32_t event = 0; event < report->profile->events.count; event++)
                balance_init(vec_push(&report->balances), report, event);
        if (!report->balances.items)
                return true;

        size_t count = report->balances.items->heaviest_groups.count;

        list_groups(report);
        list_loads(report);
        diagnose_sums(report);
        if (request_has_view(report->request))
                return true;
        if (count <= GROUPS_SPLIT) {
                for (uint32_t group = 0; group < report_groups(report)->count; group++)
                        if (!report->balances.items->loads[group].is_helper &&
                            !report_groups(report)->items[group].is_pooled)
                                summarize_group(report, group);
                return true;
        }

        size_t wanted = are_peers ? HEAVIEST_PEERS_SPLIT : HEAVIEST_SPLIT;

        /* A pooled rank has no tables to give, so the next heaviest takes its place. */
        for (size_t i = 0; i < GROUPS_SPLIT && wanted; i++) {
                uint32_t group = report->balances.items->heaviest_groups.items[i];

                if (report_groups(report)->items[group].is_pooled)
                        continue;
                summarize_group(report, group);
                wanted--;
        }
        if (!report->profile->pool.is_packed)
                diagnose(report->profile, DIAG_HEAVIEST_GROUPS, count, argument);
        return true;
}

/* Stores the name of a label. */
static bool set_key(void *field, const char *value, struct error *err)
{
        static const char *const keys[] = {"thread", "process", "rank", "host", "program", NULL};
        int chosen = cli_choose(value, keys, err);

        return chosen >= 0 && cli_set_string(field, keys[chosen], err);
}

const struct view groups_view = {
        .flag = {0, "by", "KEY", set_key,
                 .help = "split by thread, process, rank, host or program, and show the imbalance"},
        .shows = SHOWS_GROUPS,
        .needs = NEEDS_TEAMS,
        .build = build,
};
