/* Folding the lightest nodes of call trees. */
#include "psprocess/format/html/fold.h"

#include <math.h>

#include "psprocess/format/html/heaviest.h"

struct call_path {
        uint32_t parent;
        uint32_t key;
};

/* Gives each of a side's nodes its path, which the caller frees. A path has the share of its
 * heaviest node, so that none outranks its parent. */
static uint32_t *add_paths(struct table *paths, weighed_item_vec *weighed,
                           const struct report *side, const uint32_t *key_of_function)
{
        uint32_t *path_of = alloc_zeroed(side->tree.nodes.count, sizeof(*path_of));

        for (uint32_t i = 0; i < side->tree.nodes.count; i++) {
                const struct tree_node *node = &side->tree.nodes.items[i];
                uint32_t parent = node->parent == NO_INDEX ? NO_INDEX : path_of[node->parent];

                path_of[i] =
                        !key_of_function
                                ? i
                                : table_intern(paths,
                                               &(struct call_path){
                                                       parent, key_of_function[node->function]});

                struct weighed_item *path = path_of[i] < weighed->count
                                                    ? &weighed->items[path_of[i]]
                                                    : vec_push(weighed);

                path->depth = node->depth;
                path->share = fmaxf(path->share, heaviest_share(side, node->inclusive));
        }
        return path_of;
}

void fold_choose(const struct report *report, const struct frame_keys *keys, size_t limit,
                 bool *is_kept[SIDE_COUNT])
{
        const struct report *sides[SIDE_COUNT] = {
                [SIDE_BASE] = keys ? report->base : NULL, [SIDE_CURRENT] = report};
        GUARD(table_deinit) struct table paths = table_of_keys(struct call_path);
        AUTO_VEC weighed_item_vec weighed = {0};
        uint32_t *path_of[SIDE_COUNT] = {0};

        for (enum side side = 0; side < SIDE_COUNT; side++)
                if (sides[side])
                        path_of[side] = add_paths(&paths, &weighed, sides[side],
                                                  keys ? keys->of_function[side] : NULL);

        AUTO_FREE bool *is_path_kept = heaviest_choose(&weighed, limit);

        for (enum side side = 0; side < SIDE_COUNT; side++) {
                if (!path_of[side])
                        continue;
                is_kept[side] = alloc_zeroed(sides[side]->tree.nodes.count, sizeof(bool));
                for (size_t i = 0; i < sides[side]->tree.nodes.count; i++)
                        is_kept[side][i] = is_path_kept[path_of[side][i]];
                free(path_of[side]);
        }
}

struct call_tree fold_tree(const struct profile *profile, const struct call_tree *tree,
                           const bool *is_kept)
{
        size_t events = profile->events.count, kept = 0;

        for (size_t i = 0; is_kept && i < tree->nodes.count; i++)
                kept += is_kept[i];

        /* These two are by the new parent plus one, since each kept node and the top may get a node
         * for the rest. rest_of has that node plus one, or 0. */
        struct call_tree folded = {
                .weights = alloc_zeroed((2 * kept + 2) * events, sizeof(struct weight))};
        AUTO_FREE uint32_t *rest_of = alloc_zeroed(2 * kept + 2, sizeof(*rest_of));
        AUTO_FREE uint32_t *new_of = alloc_zeroed(tree->nodes.count, sizeof(*new_of));

        for (size_t i = 0; i < tree->nodes.count; i++) {
                struct tree_node node = tree->nodes.items[i];

                if (node.parent != NO_INDEX && !(is_kept && is_kept[node.parent])) {
                        new_of[i] = new_of[node.parent];
                        continue;
                }
                node.parent = node.parent == NO_INDEX ? NO_INDEX : new_of[node.parent];
                if (is_kept && is_kept[i]) {
                        new_of[i] = (uint32_t)folded.nodes.count;
                        *vec_push(&folded.nodes) = node;
                        continue;
                }

                uint32_t place = node.parent + 1;
                struct weight *rest = &folded.weights[place * events];

                if (!rest_of[place]) {
                        *vec_push(&folded.nodes) = (struct tree_node){
                                node.parent, node.depth, NO_INDEX, .self = rest, .inclusive = rest};
                        rest_of[place] = (uint32_t)folded.nodes.count;
                }
                new_of[i] = rest_of[place] - 1;
                weights_add(profile, rest, node.inclusive);
        }
        if (!tree->node_of_stack)
                return folded;
        folded.node_of_stack = alloc_zeroed(profile->stacks.count, sizeof(uint32_t));
        vec_each(sample, &profile->samples)
                folded.node_of_stack[sample->stack] = new_of[tree->node_of_stack[sample->stack]];
        return folded;
}
