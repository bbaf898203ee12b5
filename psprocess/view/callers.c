/* Reads a function's neighbours off the call tree. */
#include "psprocess/view/callers.h"

#include "psprocess/analysis/ledger.h"
#include "psprocess/view/functions.h"

/* For each node, the child of the function's innermost call through which the node is reached:
 * the node itself if it is such a call, and NO_INDEX if none is above it. */
static uint32_t *trace_callees(const tree_vec *tree, uint32_t function)
{
        uint32_t *through = alloc_zeroed(tree->count, sizeof(*through));

        for (uint32_t i = 0; i < tree->count; i++) {
                uint32_t parent = tree->items[i].parent;

                if (tree->items[i].function == function ||
                    (parent != NO_INDEX && tree->items[parent].function == function))
                        through[i] = i;
                else
                        through[i] = parent == NO_INDEX ? NO_INDEX : through[parent];
        }
        return through;
}

static void close_table(struct ledger *ledger, const char *kind, const char *title,
                        uint32_t function)
{
        struct report *report = ledger->report;

        ledger_close_breakdown(ledger, kind,
                               names_printf(&report->profile->names, "%s of %s", title,
                                            report->function_labels[function]),
                               "Function");
}

static void add_callers(struct report *report, uint32_t function, const uint32_t *through)
{
        GUARD(ledger_deinit) struct ledger ledger;

        ledger_init(&ledger, report);
        vec_each(node, &report->tree) {
                if (node->function != function)
                        continue;
                if (node->parent == NO_INDEX)
                        weights_add(report, ledger_label(&ledger, "(no caller)"), node->inclusive);
                else if (through[node->parent] == NO_INDEX)
                        weights_add(
                                report,
                                ledger_function(&ledger, report->tree.items[node->parent].function),
                                node->inclusive);
        }
        close_table(&ledger, "callers", "Callers", function);
}

/* For each node, the index that follows its subtree. */
static uint32_t *find_ends(const tree_vec *tree)
{
        uint32_t *ends = alloc_zeroed(tree->count, sizeof(*ends));

        for (uint32_t i = (uint32_t)tree->count; i-- > 0;) {
                uint32_t parent = tree->items[i].parent;

                if (!ends[i])
                        ends[i] = i + 1;
                if (parent != NO_INDEX && !ends[parent])
                        ends[parent] = ends[i];
        }
        return ends;
}

static void add_recursive_callers(struct report *report, uint32_t function, const uint32_t *through)
{
        const tree_vec *tree = &report->tree;
        AUTO_FREE uint32_t *ends = find_ends(tree);
        AUTO_FREE uint32_t *counted_until =
                alloc_zeroed(report->profile->functions.count, sizeof(*counted_until));
        GUARD(ledger_deinit) struct ledger ledger;

        ledger_init(&ledger, report);
        for (uint32_t i = 0; i < tree->count; i++) {
                const struct tree_node *node = &tree->items[i];

                if (node->function != function || node->parent == NO_INDEX ||
                    through[node->parent] == NO_INDEX)
                        continue;

                uint32_t caller = tree->items[node->parent].function;

                if (i < counted_until[caller])
                        continue;
                counted_until[caller] = ends[i];
                weights_add(report, ledger_function(&ledger, caller), node->inclusive);
        }
        if (ledger.entries.count)
                close_table(&ledger, "recursive-callers", "Recursive Callers", function);
}

static void add_callees(struct report *report, uint32_t function, const uint32_t *through)
{
        GUARD(ledger_deinit) struct ledger ledger;

        ledger_init(&ledger, report);
        for (size_t i = 0; i < report->tree.count; i++) {
                if (through[i] == NO_INDEX)
                        continue;

                uint32_t callee = report->tree.items[through[i]].function;

                weights_add(report,
                            callee == function ? ledger_label(&ledger, "(self)")
                                               : ledger_function(&ledger, callee),
                            report->tree.items[i].self);
        }
        close_table(&ledger, "callees", "Callees", function);
}

bool callers_add(struct report *report, const char *name, struct error *err)
{
        AUTO_VEC index_vec functions = {0};

        if (!functions_find(report, name, &functions, err))
                return false;
        vec_each(function, &functions) {
                AUTO_FREE uint32_t *through = trace_callees(&report->tree, *function);

                add_callers(report, *function, through);
                add_recursive_callers(report, *function, through);
                add_callees(report, *function, through);
        }
        return true;
}
