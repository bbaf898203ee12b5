/* The recorder's tree of stacks, and its budget. */
#include "psrun/record/stack_tree.h"

#include <stdlib.h>
#include <sys/param.h>

/* The allowance halves with each of these equal parts of the tree's second half. */
#define ALLOWANCE_STEPS 8
#define CUT_FRAMES_MAX 32
#define CREDIT_SLOTS 16384

/* One level of the latest stack. */
struct path_step {
        struct place place;
        struct stack node;
        uint32_t stack;
};

/* The nodes that a stack has earned. Another stack may take over its slot. */
struct stack_credit {
        uint64_t hash;
        size_t nodes;
};

void stack_tree_deinit(struct stack_tree *tree)
{
        vec_deinit(&tree->last_path);
        free(tree->credits);
        tree->credits = NULL;
        tree->has_cut = false;
}

static struct location cut_mark(uint64_t cause)
{
        return (struct location){0, NO_INDEX, (enum stack_cut)cause};
}

static uint32_t add_location(struct stack_tree *tree, struct place place)
{
        return profile_add_location(
                tree->profile,
                place.image ? (struct location){place.address,
                                                tree->module_of(tree->context, place.image)}
                            : cut_mark(place.address));
}

/* Most of a stack is as it was at the sample before, which saves hashing it. */
static uint32_t add_whole(struct stack_tree *tree, const place_vec *places)
{
        uint32_t stack = NO_INDEX;

        for (size_t depth = 0; depth < places->count; depth++) {
                struct place place = places->items[places->count - 1 - depth];

                if (depth == tree->last_path.count)
                        vec_push(&tree->last_path);

                struct path_step *step = &tree->last_path.items[depth];
                bool moved =
                        step->place.image != place.image || step->place.address != place.address;

                if (moved)
                        step->node.location = add_location(tree, place);
                if (moved || step->node.parent != stack)
                        step->stack = profile_add_stack(tree->profile, stack, step->node.location);
                step->place = place;
                step->node.parent = stack;
                stack = step->stack;
        }
        return stack;
}

/* NO_INDEX if the profile lacks it. */
static uint32_t find_node(const struct profile *profile, uint32_t parent, struct place place)
{
        if (place.image && !place.image->number)
                return NO_INDEX;

        struct location key = place.image
                                      ? (struct location){place.address, place.image->number - 1}
                                      : cut_mark(place.address);
        const struct location *location = table_find(&profile->locations.table, &key);

        if (!location)
                return NO_INDEX;

        const struct stack *node = table_find(
                &profile->stacks.table,
                &(struct stack){parent, table_index_of(&profile->locations.table, location)});

        return node ? table_index_of(&profile->stacks.table, node) : NO_INDEX;
}

static size_t count_missing_nodes(const struct profile *profile, const place_vec *places)
{
        size_t missing = places->count;

        for (uint32_t stack = NO_INDEX;
             missing &&
             (stack = find_node(profile, stack, places->items[missing - 1])) != NO_INDEX;)
                missing--;
        return missing;
}

/* Gives what the stack has earned so far. Stacks that differ only in their leaf earn together. */
static size_t earn(struct stack_tree *tree, const place_vec *places, size_t allowance)
{
        uint64_t hash = hash_bytes(places->items + 1, (places->count - 1) * sizeof(*places->items));

        if (!tree->credits)
                tree->credits = alloc_zeroed(CREDIT_SLOTS, sizeof(*tree->credits));

        struct stack_credit *credit = &tree->credits[hash % CREDIT_SLOTS];

        if (credit->hash != hash)
                *credit = (struct stack_credit){hash};
        return credit->nodes += allowance;
}

uint32_t stack_tree_add(struct stack_tree *tree, place_vec *places)
{
        size_t room = tree->nodes_max - MIN(tree->profile->stacks.count, tree->nodes_max);

        if (room > tree->nodes_max / 2 || places->count == 1)
                return add_whole(tree, places);

        size_t allowance = (size_t)1 << howmany(room * ALLOWANCE_STEPS, tree->nodes_max / 2);
        size_t missing = count_missing_nodes(tree->profile, places);
        size_t kept = MIN(allowance, CUT_FRAMES_MAX);

        if (missing <= room && (missing <= allowance || missing <= earn(tree, places, allowance)))
                return add_whole(tree, places);
        /* The outermost place may be a mark already, and a stack that loses no frame is not cut. */
        kept = MIN(kept, MAX(places->count - 2, 1));
        if (places->items[kept].image) {
                places->items[kept] = (struct place){NULL, CUT_DEPTH};
                places->count = kept + 1;
                tree->has_cut = true;
        }
        return add_whole(tree, places);
}

uint32_t stack_tree_cut_to_leaf(struct stack_tree *tree, uint32_t stack)
{
        struct profile *profile = tree->profile;
        struct stack leaf = profile->stacks.items[stack];

        if (leaf.parent == NO_INDEX || stack_location(profile, leaf.parent)->cut)
                return stack;
        tree->has_cut = true;
        return profile_add_stack(
                profile,
                profile_add_stack(profile, NO_INDEX,
                                  profile_add_location(profile, cut_mark(CUT_DEPTH))),
                leaf.location);
}
