/* --diff with --tree and --callers. Functions pair by name, and tree nodes by their path of names.
 */
#include <math.h>

#include "psprocess/view/comparer.h"
#include "psprocess/view/function_search.h"
#include "psprocess/view/neighbours.h"
#include "psprocess/view/rows.h"

/* The two sides' functions, by their places among the names of both. */
struct common_functions {
        const struct report *sides[SIDE_COUNT];
        TABLE(const char *) names;
        uint32_t *ids[SIDE_COUNT];
};

static void common_functions_init(struct common_functions *common, const struct report *report)
{
        *common = (struct common_functions){{report->base, report}, {table_of_keys(char *)}};
        for (size_t side = 0; side < SIDE_COUNT; side++) {
                size_t count = common->sides[side]->profile->functions.count;

                common->ids[side] = alloc_zeroed(count, sizeof(uint32_t));
                for (size_t i = 0; i < count; i++)
                        common->ids[side][i] =
                                table_intern(&common->names.table, &report->paired_names[side][i]);
        }
}

static void common_functions_deinit(struct common_functions *common)
{
        table_deinit(&common->names.table);
        free(common->ids[SIDE_BASE]);
        free(common->ids[SIDE_CURRENT]);
}

/* One change for each ID; a label is NULL where neither side has samples. */
static void try_rows(struct comparer comparer, const struct query queries[SIDE_COUNT],
                     const string_vec *labels, change_vec *changes)
{
        AUTO_FREE struct dispersion *base =
                comparer_disperse(&comparer, SIDE_BASE, queries[SIDE_BASE], labels->count);
        AUTO_FREE struct dispersion *current =
                comparer_disperse(&comparer, SIDE_CURRENT, queries[SIDE_CURRENT], labels->count);
        double whole = (double)comparer_event(&comparer, SIDE_BASE)->total.amount +
                       (double)comparer_event(&comparer, SIDE_CURRENT)->total.amount;

        for (size_t i = 0; whole > 0 && i < labels->count; i++)
                comparer.overlap +=
                        ((double)base[i].total.amount + (double)current[i].total.amount) / whole;
        for (size_t i = 0; i < labels->count; i++)
                *vec_push(changes) =
                        base[i].max || current[i].max
                                ? comparer_try(&comparer, labels->items[i], &base[i], &current[i])
                                          .change
                                : (struct change){0};
}

static void compare_neighbours(const struct comparer *comparer,
                               const struct common_functions *common, uint32_t wanted,
                               bool of_callers)
{
        struct neighbours neighbours[SIDE_COUNT];
        struct query queries[SIDE_COUNT];
        AUTO_VEC string_vec labels = {0};
        AUTO_VEC change_vec all = {0};
        struct call_changes table = {of_callers ? "callers" : "callees",
                                     names_printf(&comparer->report->profile->names, "%s of %s",
                                                  of_callers ? "Callers" : "Callees",
                                                  common->names.items[wanted])};

        for (size_t side = 0; side < SIDE_COUNT; side++) {
                const struct call_tree *tree = &common->sides[side]->tree;

                neighbours_init(&neighbours[side], tree, common->ids[side], wanted,
                                (uint32_t)common->names.count);
                queries[side] = (struct query){
                        BY_TREE_NODE,
                        of_callers ? neighbours[side].callers : neighbours[side].callees, tree};
        }
        vec_each(name, &common->names)
                *vec_push(&labels) = *name;
        *vec_push(&labels) = of_callers ? NO_CALLER_LABEL : SELF_LABEL;
        try_rows(*comparer, queries, &labels, &all);
        vec_each(change, &all)
                if (change->label)
                        *vec_push(&table.changes) = *change;
        vec_sort(&table.changes, changes_compare);
        comparer_limit(comparer, &table.changes);
        *vec_push(&comparer->comparison->calls) = table;
        for (size_t side = 0; side < SIDE_COUNT; side++)
                neighbours_deinit(&neighbours[side]);
}

struct common_node {
        uint32_t parent;
        uint32_t name;
};

typedef TABLE(struct common_node) common_tree;

/* Gives each of a side's nodes its common one. The caller frees the result. */
static uint32_t *join_tree(const struct common_functions *common, enum side side, common_tree *tree)
{
        const tree_vec *nodes = &report_shown_tree(common->sides[side])->nodes;
        uint32_t *ids = alloc_zeroed(nodes->count, sizeof(*ids));

        vec_each(node, nodes)
                ids[node - nodes->items] = table_intern(
                        &tree->table,
                        &(struct common_node){node->parent == NO_INDEX ? NO_INDEX
                                                                       : ids[node->parent],
                                              common->ids[side][node->function]});
        return ids;
}

/* A parent is at least as heavy as its child, and less deep. */
static int compare_weights(const void *left, const void *right, void *context)
{
        uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
        const struct change *a = (const struct change *)context + i,
                            *b = (const struct change *)context + j;

        return COMPARE(fmax(b->base, b->current), fmax(a->base, a->current)) ?: COMPARE(a->depth, b->depth)
               ?: strcmp(a->label, b->label) ?: COMPARE(i, j);
}

/* The shown children of a node, or of the root above all, and the sum of the others. */
struct siblings {
        index_vec shown;
        struct change other;
};

static void gather_children(const struct comparer *comparer, const common_tree *tree,
                            const change_vec *changes, struct siblings *children)
{
        uint64_t top = comparer->report->request->top ?: UINT64_MAX;
        AUTO_VEC index_vec order = {0};

        for (uint32_t i = 0; i < changes->count; i++)
                if (changes->items[i].label)
                        *vec_push(&order) = i;
        vec_sort_with(&order, compare_weights, changes->items);
        vec_each(node, &order) {
                const struct change *change = &changes->items[*node];
                struct siblings *siblings = &children[(uint32_t)(tree->items[*node].parent + 1)];

                if (top && comparer_shows(comparer, change)) {
                        *vec_push(&siblings->shown) = *node;
                        top--;
                        continue;
                }
                siblings->other = (struct change){OTHER_LABEL,
                                                  NO_INDEX,
                                                  siblings->other.base + change->base,
                                                  siblings->other.current + change->current,
                                                  .is_other = true,
                                                  .depth = change->depth};
        }
}

/* Depth first, and the heaviest first. */
static void list_tree(const struct comparer *comparer, const common_tree *tree,
                      const change_vec *changes, change_vec *listed)
{
        AUTO_FREE struct siblings *children = alloc_zeroed(tree->count + 1, sizeof(*children));
        struct visit {
                const struct siblings *siblings;
                size_t next;
        };
        AUTO_VEC VEC(struct visit) path = {0};

        gather_children(comparer, tree, changes, children);
        for (vec_push(&path)->siblings = children; path.count;) {
                struct visit *visit = &path.items[path.count - 1];

                if (changes->items && visit->next < visit->siblings->shown.count) {
                        uint32_t node = visit->siblings->shown.items[visit->next++];

                        *vec_push(listed) = changes->items[node];
                        *vec_push(&path) = (struct visit){&children[node + 1]};
                        continue;
                }
                if (visit->siblings->other.is_other)
                        *vec_push(listed) = visit->siblings->other;
                path.count--;
        }
        for (size_t i = 0; i <= tree->count; i++)
                vec_deinit(&children[i].shown);
}

static void compare_trees(const struct comparer *comparer, const struct common_functions *common)
{
        const struct report *report = comparer->report;
        common_tree tree = {table_of_keys(struct common_node)};
        AUTO_FREE uint32_t *ids = join_tree(common, SIDE_CURRENT, &tree);
        AUTO_FREE uint32_t *base_ids = join_tree(common, SIDE_BASE, &tree);
        const struct query queries[] = {
                {BY_TREE_NODE, base_ids, report_shown_tree(report->base), true},
                {BY_TREE_NODE, ids, report_shown_tree(report), true}};
        struct call_changes table = {"tree", report_shown_tree(report) == &report->tree
                                                     ? "Call Tree Changes"
                                                     : "Inverted Call Tree Changes"};
        AUTO_VEC string_vec labels = {0};
        AUTO_VEC change_vec all = {0};

        vec_each(node, &tree)
                *vec_push(&labels) = common->names.items[node->name];
        try_rows(*comparer, queries, &labels, &all);
        for (size_t i = 0; i < all.count; i++)
                if (tree.items[i].parent != NO_INDEX)
                        all.items[i].depth = all.items[tree.items[i].parent].depth + 1;
        list_tree(comparer, &tree, &all, &table.changes);
        *vec_push(&comparer->comparison->calls) = table;
        table_deinit(&tree.table);
}

static bool find_wanted(const struct common_functions *common, const string_vec *names,
                        index_vec *wanted, struct error *err)
{
        AUTO_FREE bool *is_wanted = alloc_zeroed(common->names.count, sizeof(*is_wanted));

        for (size_t side = SIDE_COUNT; side-- > 0;) {
                AUTO_VEC index_vec found = {0};

                if (!functions_find_each(common->sides[side], names, &found, err))
                        return false;
                vec_each(function, &found) {
                        uint32_t id = common->ids[side][*function];

                        if (!is_wanted[id])
                                *vec_push(wanted) = id;
                        is_wanted[id] = true;
                }
        }
        return true;
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        const string_vec *names = &report->request->lists[view_index(&callers_view)];
        bool shows_tree = report->request->shows & SHOWS_TREE;
        AUTO_VEC index_vec wanted = {0};

        (void)argument;
        if (!report->comparisons.count || (!names->count && !shows_tree))
                return true;

        GUARD(common_functions_deinit) struct common_functions common;

        common_functions_init(&common, report);
        if (!find_wanted(&common, names, &wanted, err))
                return false;
        vec_each(comparison, &report->comparisons) {
                struct comparer comparer = {report, comparison};

                vec_each(id, &wanted) {
                        compare_neighbours(&comparer, &common, *id, true);
                        compare_neighbours(&comparer, &common, *id, false);
                }
                if (shows_tree)
                        compare_trees(&comparer, &common);
        }
        return true;
}

const struct view call_changes_view = {.always = true, .build = build};
