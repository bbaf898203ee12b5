/* --callers: a function's neighbours in the call tree, and the lines that call it. */
#include "psprocess/view/function_search.h"
#include "psprocess/view/line_costs.h"
#include "psprocess/view/neighbours.h"
#include "psprocess/view/rows.h"

static struct row describe_caller(struct report *report, const struct result_row *found)
{
        return found->id == report->profile->functions.count ? row_labelled(NO_CALLER_LABEL)
                                                             : row_of_function(report, found->id);
}

static struct row describe_callee(struct report *report, const struct result_row *found)
{
        return found->id == report->profile->functions.count ? row_labelled(SELF_LABEL)
                                                             : row_of_function(report, found->id);
}

static void add_table(struct report *report, const char *kind, const char *title, uint32_t function,
                      struct query query, row_describer *describe)
{
        query.by = BY_TREE_NODE;
        query.tree = &report->tree;
        breakdown_add(report, kind,
                      names_printf(&report->profile->names, "%s of %s", title,
                                   report->function_labels[function]),
                      "Function", query, describe);
}

static void add_tables(struct report *report, uint32_t function, struct function_costs *costs)
{
        GUARD(neighbours_deinit) struct neighbours neighbours;
        struct breakdown sites = {"caller-site",
                                  names_printf(&report->profile->names, "Call Sites of %s",
                                               report->function_labels[function]),
                                  "Call Site", report->totals, costs->sites};

        neighbours_init(&neighbours, report_tree(report), NULL, function,
                        (uint32_t)report->profile->functions.count);
        add_table(report, "callers", "Callers", function, (struct query){.ids = neighbours.callers},
                  describe_caller);
        if (neighbours.recurs)
                add_table(report, "recursive-callers", "Recursive Callers", function,
                          (struct query){.ids = neighbours.recursive, .inclusive = true},
                          describe_caller);
        add_table(report, "callees", "Callees", function, (struct query){.ids = neighbours.callees},
                  describe_callee);
        if (!sites.rows.count)
                return;
        vec_unshare(&sites.rows);
        rows_limit(report, &sites.rows, report->totals, report->request->top, false);
        *vec_push(&report->breakdowns) = sites;
}

static bool build(struct report *report, const char *name, struct error *err)
{
        AUTO_VEC index_vec functions = {0};

        (void)name;
        if (report->is_base || report->base)
                return report_tree(report);
        if (!functions_find_each(report, &report->request->lists[view_index(&callers_view)],
                                 &functions, err))
                return false;
        line_costs_measure(report, &functions);
        vec_each(function, &functions)
                add_tables(report, *function, report_costs_of(report, *function));
        return true;
}

const struct view callers_view = {
        .flag = {.name = "callers",
                 .value = "FUNC",
                 .set = cli_add_string,
                 .help = "a function's callers and callees"},
        .compares = true,
        .shows = SHOWS_BREAKDOWNS,
        .needs = NEEDS_STACKS | NEEDS_INLINE_CHAINS,
        .build = build,
};
