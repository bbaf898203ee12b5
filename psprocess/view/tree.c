/* --tree: the --top heaviest nodes of the call tree that reach -t, by inclusive weight. */
#include <stdlib.h>

#include "psprocess/view/rows.h"

/* A parent is at least as heavy as its child and has the lower index, so it sorts first. */
static int compare_nodes(const void *left, const void *right, void *context)
{
        const struct report *report = context;
        uint32_t a = *(const uint32_t *)left;
        uint32_t b = *(const uint32_t *)right;

        return weights_compare(report->profile, report_shown_tree(report)->nodes.items[a].inclusive,
                               report_shown_tree(report)->nodes.items[b].inclusive)
                       ?: COMPARE(a, b);
}

static bool *choose_shown(struct report *report)
{
        bool *shown = alloc_zeroed(report_shown_tree(report)->nodes.count, sizeof(*shown));
        AUTO_VEC index_vec chosen = {0};
        uint64_t top = report->request->top;

        for (uint32_t i = 0; i < report_shown_tree(report)->nodes.count; i++)
                if (weights_reach_threshold(report,
                                            report_shown_tree(report)->nodes.items[i].inclusive,
                                            report->totals))
                        *vec_push(&chosen) = i;
        if (top && chosen.count > top) {
                vec_sort_with(&chosen, compare_nodes, report);
                chosen.count = top;
        }
        vec_each(index, &chosen)
                shown[*index] = true;
        return shown;
}

/* A node of the pruned tree whose children are still coming, or the root above all. */
struct open_node {
        uint32_t index;
        struct weight *hidden;
};

typedef VEC(struct open_node) open_vec;

static void close_nodes(struct report *report, open_vec *path, size_t length)
{
        while (path->count > length) {
                const struct open_node *open = &path->items[--path->count];

                if (open->hidden)
                        *vec_push(&report->pruned_tree) =
                                (struct tree_node){open->index, (uint32_t)path->count, NO_INDEX,
                                                   .self = open->hidden, .inclusive = open->hidden};
        }
}

static void prune(struct report *report)
{
        AUTO_FREE bool *shown = choose_shown(report);
        AUTO_VEC open_vec path = {0};

        vec_push(&path)->index = NO_INDEX;
        for (size_t i = 0; i < report_shown_tree(report)->nodes.count; i++) {
                struct tree_node node = report_shown_tree(report)->nodes.items[i];

                if (node.parent != NO_INDEX && !shown[node.parent])
                        continue;
                close_nodes(report, &path, node.depth + 1);

                struct open_node *parent = &path.items[node.depth];

                if (shown[i]) {
                        node.parent = parent->index;
                        vec_push(&path)->index = (uint32_t)report->pruned_tree.count;
                        *vec_push(&report->pruned_tree) = node;
                        continue;
                }
                if (!parent->hidden)
                        parent->hidden = report_new_weights(report, 1);
                weights_add(report->profile, parent->hidden, node.inclusive);
        }
        close_nodes(report, &path, 0);
}

static bool build_whole(struct report *report, const char *argument, struct error *err)
{
        (void)argument, (void)err;
        return report_tree(report);
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        build_whole(report, argument, err);
        if (!report->is_base && !report->base)
                prune(report);
        return true;
}

const struct view tree_view = {
        .flag = {.name = "tree", .help = "the call tree"},
        .compares = true,
        .shows = SHOWS_TREE,
        .needs = NEEDS_STACKS | NEEDS_INLINE_CHAINS,
        .build = build,
};

static bool invert(struct report *report, const char *argument, struct error *err)
{
        uint32_t depth = call_tree_invert(&report->inverted_tree, report_tree(report),
                                          report->profile, report->function_labels);

        (void)argument, (void)err;
        if (depth)
                diagnose(report->profile, DIAG_INVERTED_DEPTH, depth);
        return true;
}

const struct view inverted_view = {
        .flag = {.name = "inverted",
                 .help = "turn the tree around: from the sampled functions to their callers",
                 .since = 1},
        .compares = true,
        .needs = NEEDS_STACKS | NEEDS_INLINE_CHAINS,
        .build = invert,
};

static bool split_stacks(struct report *report, const char *argument, struct error *err)
{
        build_whole(report, argument, err);
        if (report->request->has_split)
                report->group_stacks = report_query(
                        report, (struct query){BY_TREE_NODE, .tree = report_shown_tree(report),
                                               .labels = LABEL_BIT(report->split)});
        return true;
}

/* For a format in which a group is a root of the tree, and has no tables. */
const struct view group_stacks_view = {.uses = &whole_tree_view, .build = split_stacks};

/* For the formats that hold all of it. */
const struct view whole_tree_view = {.needs = NEEDS_INLINE_CHAINS, .build = build_whole};
