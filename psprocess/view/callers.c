/* --callers: a function's neighbours in the call tree.
 *
 * A sample counts for the caller of the function's outermost call, and for the callee of its
 * innermost, so each table adds up to the inclusive weight. Callers within a recursion get a table
 * of their own. A row's ID is its function, or else the number of functions. */
#include "psprocess/view/functions.h"
#include "psprocess/view/rows.h"

static struct row describe_caller(struct report *report, const struct result_row *found)
{
        return found->id == report->profile->functions.count ? row_labelled("(no caller)")
                                                             : row_of_function(report, found->id);
}

static struct row describe_callee(struct report *report, const struct result_row *found)
{
        return found->id == report->profile->functions.count ? row_labelled("(self)")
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

static void add_tables(struct report *report, uint32_t function)
{
        const tree_vec *nodes = &report_tree(report)->nodes;
        const uint32_t nobody = (uint32_t)report->profile->functions.count;
        AUTO_FREE uint32_t *callers = alloc_zeroed(nodes->count, sizeof(uint32_t));
        AUTO_FREE uint32_t *callees = alloc_zeroed(nodes->count, sizeof(uint32_t));
        AUTO_FREE uint32_t *recursive = alloc_zeroed(nodes->count, sizeof(uint32_t));
        bool recurs = false;

        for (size_t i = 0; i < nodes->count; i++) {
                uint32_t parent = nodes->items[i].parent;
                uint32_t caller = parent == NO_INDEX ? nobody : nodes->items[parent].function;
                bool is_inside = parent != NO_INDEX && callers[parent] != NO_INDEX;
                bool is_call = nodes->items[i].function == function;

                callers[i] = is_inside ? callers[parent] : is_call ? caller : NO_INDEX;
                recursive[i] = is_inside && is_call ? caller : NO_INDEX;
                recurs |= is_inside && is_call;
                callees[i] = is_call              ? nobody
                             : caller == function ? nodes->items[i].function
                             : is_inside          ? callees[parent]
                                                  : NO_INDEX;
        }
        add_table(report, "callers", "Callers", function, (struct query){.ids = callers},
                  describe_caller);
        if (recurs)
                add_table(report, "recursive-callers", "Recursive Callers", function,
                          (struct query){.ids = recursive, .inclusive = true}, describe_caller);
        add_table(report, "callees", "Callees", function, (struct query){.ids = callees},
                  describe_callee);
}

static bool build(struct report *report, const char *name, struct error *err)
{
        AUTO_VEC index_vec functions = {0};

        if (!functions_find(report, name, &functions, err))
                return false;
        vec_each(function, &functions)
                add_tables(report, *function);
        return true;
}

const struct view callers_view = {
        .flag = {.name = "callers", .value = "FUNC", .help = "a function's callers and callees"},
        .shows = SHOWS_BREAKDOWNS,
        .needs = NEEDS_STACKS | NEEDS_INLINE_CHAINS,
        .build = build,
};
