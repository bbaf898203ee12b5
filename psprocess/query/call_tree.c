/* Folds the stacks, which are by address, into a tree by function. Nothing here recurses. */
#include <stdlib.h>

#include "psprocess/query/query.h"

/* Paths that share their callers share no nodes once they are inverted. */
#define INVERTED_NODES_MAX 2000000

struct branch {
        uint32_t parent;
        uint32_t function;
        uint32_t inlined;
};

/* The tree before it is ordered. A parent comes before its children. */
struct tree_draft {
        const struct profile *profile;
        const char *const *labels;
        TABLE(struct branch) branches;
        struct weight *self;
        struct weight *inclusive;
};

static void grow(struct tree_draft *draft, const uint32_t *representatives, uint32_t *of_stack)
{
        const struct profile *profile = draft->profile;

        for (uint32_t stack = 0; stack < profile->stacks.count; stack++) {
                const struct location *location = stack_location(profile, stack);
                uint32_t parent = profile->stacks.items[stack].parent;
                uint32_t branch = parent == NO_INDEX ? NO_INDEX : of_stack[parent];

                for (uint32_t i = location->frame_count; i-- > 0;) {
                        uint32_t function = innermost_frame(profile, location)[i].function;

                        branch = table_intern(&draft->branches.table,
                                              &(struct branch){branch, representatives[function],
                                                               i + 1 < location->frame_count});
                }
                of_stack[stack] = branch;
        }
}

static void weigh(struct tree_draft *draft, const uint32_t *of_stack)
{
        const struct profile *profile = draft->profile;
        size_t events = profile->events.count;
        GUARD(result_deinit)
        struct result self = query_run(profile, (struct query){BY_STACK, of_stack});

        result_each(row, &self)
                weights_add(profile, &draft->self[row->id * events], row->weights);
        for (size_t i = draft->branches.count; i-- > 0;) {
                uint32_t parent = draft->branches.items[i].parent;

                weights_add(profile, &draft->inclusive[i * events], &draft->self[i * events]);
                if (parent != NO_INDEX)
                        weights_add(profile, &draft->inclusive[parent * events],
                                    &draft->inclusive[i * events]);
        }
}

/* The last in the tree comes first, since they are taken from the end of a stack. */
static int compare_branches(const void *left, const void *right, void *context)
{
        const struct tree_draft *draft = context;
        size_t events = draft->profile->events.count;
        uint32_t i = *(const uint32_t *)right;
        uint32_t j = *(const uint32_t *)left;
        const struct branch *a = &draft->branches.items[i];
        const struct branch *b = &draft->branches.items[j];

        return weights_compare(draft->profile, &draft->inclusive[i * events],
                               &draft->inclusive[j * events])
               ?: strcmp(draft->labels[a->function], draft->labels[b->function])
               ?: COMPARE(a->inlined, b->inlined);
}

static uint32_t place(const struct tree_draft *draft, uint32_t index,
                      const uint32_t *node_of_branch, tree_vec *nodes)
{
        const struct branch *branch = &draft->branches.items[index];
        size_t offset = index * draft->profile->events.count;
        uint32_t parent = branch->parent == NO_INDEX ? NO_INDEX : node_of_branch[branch->parent];
        uint32_t depth = parent == NO_INDEX ? 0 : nodes->items[parent].depth + 1;

        *vec_push(nodes) = (struct tree_node){parent,
                                              depth,
                                              branch->function,
                                              branch->inlined,
                                              &draft->self[offset],
                                              &draft->inclusive[offset]};
        return (uint32_t)nodes->count - 1;
}

/* Leaves out the branches without samples. */
static void arrange(struct tree_draft *draft, uint32_t *node_of_branch, tree_vec *nodes)
{
        size_t events = draft->profile->events.count;
        uint32_t root = (uint32_t)draft->branches.count;
        AUTO_FREE uint32_t *first_child = alloc_zeroed(root + 1, sizeof(*first_child));
        AUTO_FREE uint32_t *next_sibling = alloc_zeroed(root, sizeof(*next_sibling));
        AUTO_VEC index_vec pending = {0};

        memset(first_child, 0xff, (root + 1) * sizeof(*first_child));
        for (uint32_t i = 0; i < root; i++) {
                uint32_t parent = draft->branches.items[i].parent;
                uint32_t *first = &first_child[parent == NO_INDEX ? root : parent];

                if (weights_are_empty(draft->profile, &draft->inclusive[i * events]))
                        continue;
                next_sibling[i] = *first;
                *first = i;
        }
        for (uint32_t branch = root;;) {
                size_t start = pending.count;

                for (uint32_t child = first_child[branch]; child != NO_INDEX;
                     child = next_sibling[child])
                        *vec_push(&pending) = child;
                if (!pending.count)
                        return;
                if (pending.count - start > 1)
                        qsort_r(&pending.items[start], pending.count - start, sizeof(uint32_t),
                                compare_branches, draft);
                branch = pending.items[--pending.count];
                node_of_branch[branch] = place(draft, branch, node_of_branch, nodes);
        }
}

/* The tree's node_of_stack holds branches until then. */
static void finish(struct call_tree *tree, struct tree_draft *draft)
{
        const struct profile *profile = draft->profile;
        size_t weight_count = draft->branches.count * profile->events.count;
        AUTO_FREE uint32_t *node_of_branch = alloc_zeroed(draft->branches.count, sizeof(uint32_t));

        draft->self = tree->weights = alloc_zeroed(2 * weight_count, sizeof(struct weight));
        draft->inclusive = draft->self + weight_count;
        weigh(draft, tree->node_of_stack);
        arrange(draft, node_of_branch, &tree->nodes);
        for (size_t stack = 0; stack < profile->stacks.count; stack++)
                tree->node_of_stack[stack] = node_of_branch[tree->node_of_stack[stack]];
        table_deinit(&draft->branches.table);
}

void call_tree_init(struct call_tree *tree, const struct profile *profile,
                    const uint32_t *representatives, const char *const *labels)
{
        struct tree_draft draft = {profile, labels, {table_of_keys(struct branch)}};

        *tree = (struct call_tree){.node_of_stack =
                                           alloc_zeroed(profile->stacks.count, sizeof(uint32_t))};
        grow(&draft, representatives, tree->node_of_stack);
        finish(tree, &draft);
}

/* A node with samples of its own, on its way to the root. */
struct ascent {
        uint32_t leaf;
        uint32_t node;
};

uint32_t call_tree_invert(struct call_tree *inverted, const struct call_tree *tree,
                          const struct profile *profile, const char *const *labels)
{
        struct tree_draft draft = {profile, labels, {table_of_keys(struct branch)}};
        AUTO_FREE uint32_t *branch_of_leaf = alloc_zeroed(tree->nodes.count, sizeof(uint32_t));
        AUTO_VEC VEC(struct ascent) ascents = {0};
        uint32_t levels = 0;

        for (uint32_t i = 0; i < tree->nodes.count; i++)
                if (!weights_are_empty(profile, tree->nodes.items[i].self))
                        *vec_push(&ascents) = (struct ascent){i, i};
        for (; ascents.count && draft.branches.count < INVERTED_NODES_MAX; levels++) {
                size_t kept = 0;

                vec_each(ascent, &ascents) {
                        const struct tree_node *node = &tree->nodes.items[ascent->node];
                        uint32_t *branch = &branch_of_leaf[ascent->leaf];

                        *branch = table_intern(&draft.branches.table,
                                               &(struct branch){levels ? *branch : NO_INDEX,
                                                                node->function, node->inlined});
                        if (node->parent != NO_INDEX)
                                ascents.items[kept++] = (struct ascent){ascent->leaf, node->parent};
                }
                ascents.count = kept;
        }
        *inverted = (struct call_tree){
                .node_of_stack = alloc_zeroed(profile->stacks.count, sizeof(uint32_t))};
        vec_each(sample, &profile->samples)
                inverted->node_of_stack[sample->stack] =
                        branch_of_leaf[tree->node_of_stack[sample->stack]];
        finish(inverted, &draft);
        return ascents.count ? levels : 0;
}

void call_tree_deinit(struct call_tree *tree)
{
        vec_deinit(&tree->nodes);
        free(tree->node_of_stack);
        free(tree->weights);
}
