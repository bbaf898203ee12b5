/* Blocked time by file and by lock; with --waits also the waiters, the holders and the transfers.
 */
#include <math.h>

#include "psprocess/view/attribution.h"
#include "psprocess/view/fields.h"
#include "psprocess/view/rows.h"
#include "psprocess/view/transfers.h"
#include "psprocess/view/wait_rows.h"
#include "psprof/text.h"

#define HELPER_WAITS_NAMED 3

/* Sets the spreads of the helpers' row, or of the others, over that many groups. */
static void set_spreads(const struct report *report, const index_vec *ids, row_vec *rows,
                        bool of_helpers, size_t groups)
{
        struct query query = {BY_LABEL_SET, ids->items,
                              .values_left_out = (uint32_t)(report_groups(report)->count - groups)};
        AUTO_FREE struct dispersion *all =
                query_dispersion(report->profile, query, rows->count, 0, report->split);

        for (size_t i = 0; i < rows->count; i++)
                if ((rows->items[i].label == activity_words[ACTIVITY_HELPER]) == of_helpers)
                        rows->items[i].spread = (struct spread){
                                NO_INDEX, all[i].min, (double)all[i].total.amount / (double)groups,
                                all[i].max, all[i].max_value};
}

/* With --by thread, helper threads spread over their own kind. */
static void add_spreads(struct report *report, const struct wait_table *table, row_vec *rows)
{
        const struct profile *profile = report->profile;
        GUARD(table_deinit) struct table labels = table_of_keys(char *);
        AUTO_VEC index_vec ids = {0};
        size_t groups = report_groups(report)->count;
        size_t helpers = 0;

        vec_each(row, rows)
                table_intern(&labels, &row->label);
        for (uint32_t set = 0; set < profile->label_sets.count; set++) {
                const char *name = wait_row_label(report, table, set, NO_INDEX);
                const void *found = table_find(&labels, &name);

                *vec_push(&ids) = found ? table_index_of(&labels, found) : NO_INDEX;
        }
        if (wait_table_sets_helpers_apart(report, table))
                vec_each(group, report_groups(report))
                        helpers += group->role == ROLE_HELPER;
        set_spreads(report, &ids, rows, false, groups - helpers);
        set_spreads(report, &ids, rows, true, helpers ?: groups);
}

/* The doubtful rows join those that --top hides. */
static void add_holders(struct report *report, struct breakdown *breakdown)
{
        const struct profile *profile = report->profile;
        struct weight *doubtful = report_new_weights(report, 1);
        row_vec *rows = &breakdown->rows;

        holder_rows_add(report, NULL, rows, doubtful);
        rows_limit(report, rows, report->totals, report->request->top, false);
        if (rows->count && rows->items[rows->count - 1].is_other)
                weights_add(profile, doubtful, rows->items[--rows->count].self);
        if (weights_are_empty(profile, doubtful))
                return;

        struct row *other = vec_push(rows);

        *other = row_labelled(OTHER_LABEL);
        other->is_other = true;
        other->self = doubtful;
}

static void describe_helpers(struct report *report, const row_vec *waits, struct section *section)
{
        AUTO_VEC text_buffer names = {0};

        for (size_t i = 0; i < waits->count && i < HELPER_WAITS_NAMED; i++)
                text_printf(&names, "%s%s", i ? ", " : "", waits->items[i].label);
        if (waits->count > HELPER_WAITS_NAMED)
                text_printf(&names, " and %zu more", waits->count - HELPER_WAITS_NAMED);
        section->title = "Set Apart";
        section_add(report, section, "Helper Threads Waited For", "%s", text_string(&names));
        section_add(report, section, "To See Their Waits", "--only activity=helper-threads");
}

static void add_rows_with_helpers_apart(struct report *report, const struct wait_table *table,
                                        struct breakdown *breakdown)
{
        AUTO_FREE bool *working = sets_with(report->profile, LABEL_USE, ~USE_BIT(USE_HELPER));
        AUTO_FREE bool *helping = sets_with(report->profile, LABEL_USE, USE_BIT(USE_HELPER));
        AUTO_VEC row_vec waits = {0};

        wait_rows_add(report, table, working, &breakdown->rows);
        wait_rows_add(report, table, helping, &waits);
        if (!waits.count)
                return;

        struct weight *sum = report_new_weights(report, 1);
        struct row *helpers = vec_push(&breakdown->rows);

        vec_each(row, &waits)
                weights_add(report->profile, sum, row->self);
        *helpers = row_labelled(activity_words[ACTIVITY_HELPER]);
        helpers->self = sum;
        if (!table->has_callers)
                describe_helpers(report, &waits, &breakdown->closing);
}

static void add_table(struct report *report, const struct wait_table *table, bool even_if_empty)
{
        struct breakdown breakdown = {table->kind, table->title, table->column, report->totals,
                                      .is_of_waits = true};

        if (table->label == LABEL_HELD_LOCK) {
                add_holders(report, &breakdown);
        } else {
                if (wait_table_sets_helpers_apart(report, table))
                        add_rows_with_helpers_apart(report, table, &breakdown);
                else
                        wait_rows_add(report, table, NULL, &breakdown.rows);
                breakdown.has_spreads =
                        report->request->has_split && !table->has_callers && breakdown.rows.count;
                if (breakdown.has_spreads)
                        add_spreads(report, table, &breakdown.rows);
                rows_limit(report, &breakdown.rows, report->totals, report->request->top, false);
        }
        if (breakdown.rows.count || even_if_empty)
                *vec_push(&report->breakdowns) = breakdown;
}

static void add_transfer_row(struct figure_table *table, const char *label, double calls,
                             double bytes)
{
        figure_table_add_row(
                table, label, NO_INDEX,
                (struct figure[]){{calls}, {bytes}, {calls > 0 ? bytes / calls : NAN}});
}

static void add_transfers(struct report *report)
{
        static const struct figure_column columns[] = {{"calls", "Calls", FIGURE_COUNT},
                                                       {"bytes", "Bytes", FIGURE_COUNT},
                                                       {"mean_bytes", "Mean Size", FIGURE_COUNT},
                                                       {0}};
        struct transfers sum = transfers_measure(report);
        double runs = (double)report->profile->runs.count;

        if (!sum.reads && !sum.writes)
                return;

        struct figure_table *table = figure_tables_add(&report->figure_tables, "transfer",
                                                       "Reads and Writes", "Direction", columns);

        add_transfer_row(table, "read", (double)sum.reads / runs, (double)sum.read_bytes / runs);
        add_transfer_row(table, "write", (double)sum.writes / runs,
                         (double)sum.written_bytes / runs);
}

static bool build_summaries(struct report *report, const char *argument, struct error *err)
{
        (void)argument, (void)err;
        if (request_has_view(report->request) || report->request->is_built[view_index(&waits_view)])
                return true;
        add_table(report, &wait_tables[WAIT_FILES], false);
        add_table(report, &wait_tables[WAIT_LOCKS], false);
        return true;
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        bool has_wall = false;

        vec_each(event, &report->profile->events)
                has_wall |= event->unit == UNIT_WALL_NS;
        if (argument && !has_wall)
                return error_set(err, "--waits needs blocked time, and the documents have none; "
                                      "record it with psrun --wall -g");
        if (!has_wall || !report->by_activity)
                return true;
        add_table(report, &wait_tables[WAIT_FILES], argument);
        add_table(report, &wait_tables[WAIT_FILE_CALLERS], false);
        add_table(report, &wait_tables[WAIT_LOCKS], argument);
        add_table(report, &wait_tables[WAIT_LOCK_CALLERS], false);
        add_table(report, &wait_tables[WAIT_HOLDERS], false);
        add_transfers(report);
        if (argument && !report->profile->has_stacks)
                diagnose(report->profile, DIAG_WAITS_WITHOUT_STACKS);
        return true;
}

const struct view wait_summaries_view = {
        .always = true, .labels = STATE_LABELS | WAIT_LABELS, .build = build_summaries};

const struct view waits_view = {
        .flag = {.name = "waits",
                 .help = "blocked time by file and lock, with the waiters and the holders",
                 .since = 1},
        .shows = SHOWS_BREAKDOWNS,
        .needs = NEEDS_TEAMS | NEEDS_WORKERS,
        .build = build,
};
