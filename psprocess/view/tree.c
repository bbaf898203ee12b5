/* Folds the calling contexts, which are by address, into a tree by function. */
#include "psprocess/view/tree.h"

#include <stdlib.h>
#include <string.h>

#include "psprocess/analysis/ledger.h"

struct branch {
        uint32_t parent;
        uint32_t function;
        uint32_t inlined;
};

/* The tree before it is ordered. A parent comes before its children. */
struct draft {
        struct report *report;
        struct table branches;
        struct weight *self;
        struct weight *inclusive;
};

static const struct branch *branch_at(const struct draft *draft, uint32_t index)
{
        return table_at(&draft->branches, index);
}

/* The branch of the site's innermost frame, below parent. */
static uint32_t descend(struct draft *draft, uint32_t parent, uint32_t site_index)
{
        const struct profile *profile = draft->report->profile;
        const struct site *site = &profile->sites.items[site_index];

        for (uint32_t i = site->frame_count; i-- > 0;) {
                uint32_t function = profile->frames.items[site->first_frame + i].function;
                struct branch key = {parent, draft->report->representatives[function],
                                     i + 1 < site->frame_count};

                parent = table_index_of(&draft->branches,
                                        table_insert(&draft->branches, &key, NULL));
        }
        return parent;
}

static void grow(struct draft *draft)
{
        struct report *report = draft->report;
        const struct profile *profile = report->profile;
        size_t events = profile->events.count;
        AUTO_FREE uint32_t *of_call = alloc_zeroed(profile->calls.count, sizeof(*of_call));
        AUTO_FREE uint32_t *of_tally = alloc_zeroed(profile->tallies.count, sizeof(*of_tally));

        for (size_t i = 0; i < profile->calls.count; i++) {
                const struct call *call = &profile->calls.items[i];

                of_call[i] =
                        descend(draft, call->parent == NO_INDEX ? NO_INDEX : of_call[call->parent],
                                call->site);
        }
        for (size_t i = 0; i < profile->tallies.count; i++) {
                const struct tally *tally = &profile->tallies.items[i];

                of_tally[i] = descend(draft,
                                      tally->caller == NO_INDEX ? NO_INDEX : of_call[tally->caller],
                                      tally->site);
        }
        draft->self = report_new_weights(report, draft->branches.count);
        draft->inclusive = report_new_weights(report, draft->branches.count);
        for (size_t i = 0; i < profile->tallies.count; i++) {
                const struct tally *tally = &profile->tallies.items[i];

                weight_add(&draft->self[of_tally[i] * events + tally->event], tally->weight);
        }
        for (uint32_t i = (uint32_t)draft->branches.count; i-- > 0;) {
                uint32_t parent = branch_at(draft, i)->parent;

                weights_add(report, &draft->inclusive[i * events], &draft->self[i * events]);
                if (parent != NO_INDEX)
                        weights_add(report, &draft->inclusive[parent * events],
                                    &draft->inclusive[i * events]);
        }
}

/* A branch that has yet to take its place in the tree, below the node parent. */
struct pending {
        uint32_t branch;
        uint32_t parent;
};

/* The last in the tree comes first, since they are taken from the end of a stack. */
static int compare_pending(const void *left, const void *right, void *context)
{
        const struct draft *draft = context;
        const struct report *report = draft->report;
        size_t events = report->profile->events.count;
        uint32_t a = ((const struct pending *)right)->branch;
        uint32_t b = ((const struct pending *)left)->branch;
        int order = weights_compare(report, &draft->inclusive[a * events],
                                    &draft->inclusive[b * events]);

        if (!order)
                order = strcmp(report->function_labels[branch_at(draft, a)->function],
                               report->function_labels[branch_at(draft, b)->function]);
        return order ? order : COMPARE(branch_at(draft, a)->inlined, branch_at(draft, b)->inlined);
}

static uint32_t place(struct draft *draft, struct pending pending)
{
        tree_vec *tree = &draft->report->tree;
        const struct branch *branch = branch_at(draft, pending.branch);
        size_t offset = pending.branch * draft->report->profile->events.count;
        struct tree_node node = {
                .parent = pending.parent,
                .depth = pending.parent == NO_INDEX ? 0 : tree->items[pending.parent].depth + 1,
                .function = branch->function,
                .inlined = branch->inlined,
                .self = &draft->self[offset],
                .inclusive = &draft->inclusive[offset],
        };

        *vec_push(tree) = node;
        return (uint32_t)tree->count - 1;
}

static void arrange(struct draft *draft)
{
        size_t events = draft->report->profile->events.count;
        uint32_t root = (uint32_t)draft->branches.count;
        AUTO_FREE uint32_t *first_child = alloc_zeroed(root + 1, sizeof(*first_child));
        AUTO_FREE uint32_t *next_sibling = alloc_zeroed(root, sizeof(*next_sibling));
        AUTO_VEC VEC(struct pending) stack = {0};

        memset(first_child, 0xff, (root + 1) * sizeof(*first_child));
        for (uint32_t i = 0; i < root; i++) {
                uint32_t parent = branch_at(draft, i)->parent;
                uint32_t *first = &first_child[parent == NO_INDEX ? root : parent];

                if (weights_are_empty(draft->report, &draft->inclusive[i * events]))
                        continue;
                next_sibling[i] = *first;
                *first = i;
        }
        for (uint32_t branch = root, node = NO_INDEX;;) {
                size_t start = stack.count;

                for (uint32_t child = first_child[branch]; child != NO_INDEX;
                     child = next_sibling[child])
                        *vec_push(&stack) = (struct pending){child, node};
                if (!stack.count)
                        return;
                if (stack.count - start > 1)
                        qsort_r(&stack.items[start], stack.count - start, sizeof(struct pending),
                                compare_pending, draft);
                branch = stack.items[--stack.count].branch;
                node = place(draft, stack.items[stack.count]);
        }
}

void tree_build(struct report *report)
{
        struct draft draft = {.report = report};

        table_init(&draft.branches, sizeof(struct branch), sizeof(struct branch));
        grow(&draft);
        arrange(&draft);
        table_deinit(&draft.branches);
}

/* A parent is at least as heavy as its child and has the lower index, so it sorts first. */
static int compare_nodes(const void *left, const void *right, void *context)
{
        const struct report *report = context;
        uint32_t a = *(const uint32_t *)left;
        uint32_t b = *(const uint32_t *)right;
        int order = weights_compare(report, report->tree.items[a].inclusive,
                                    report->tree.items[b].inclusive);

        return order ? order : COMPARE(a, b);
}

static bool *choose_shown(struct report *report)
{
        bool *shown = alloc_zeroed(report->tree.count, sizeof(*shown));
        AUTO_VEC index_vec chosen = {0};
        uint64_t top = report->request->top;

        for (uint32_t i = 0; i < report->tree.count; i++)
                if (weights_reach_threshold(report, report->tree.items[i].inclusive,
                                            report->totals))
                        *vec_push(&chosen) = i;
        if (top && chosen.items && chosen.count > top) {
                qsort_r(chosen.items, chosen.count, sizeof(uint32_t), compare_nodes, report);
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

void tree_prune(struct report *report)
{
        AUTO_FREE bool *shown = choose_shown(report);
        AUTO_VEC open_vec path = {0};

        vec_push(&path)->index = NO_INDEX;
        for (size_t i = 0; i < report->tree.count; i++) {
                struct tree_node node = report->tree.items[i];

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
                weights_add(report, parent->hidden, node.inclusive);
        }
        close_nodes(report, &path, 0);
}
