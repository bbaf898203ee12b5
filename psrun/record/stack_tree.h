/* The recorder's tree of stacks, and its budget.
 *
 * Every stack is whole until the tree has half of its nodes. From then on each sample earns its
 * stack an allowance of new nodes, which shrinks as the tree fills. A stack that has not earned
 * what it lacks keeps only its innermost frames, under the mark of CUT_DEPTH. So stacks that never
 * come again, as in a varied recursion, cannot crowd out those that do. In a full tree a new stack
 * keeps its leaf alone, and the tree then grows only as a flat profile does. */
#ifndef PSRUN_RECORD_STACK_TREE_H
#define PSRUN_RECORD_STACK_TREE_H

#include "psrun/space/image.h"

/* A tenth of what psprocess reads. psrun needs about 50 bytes for each while it writes. */
#define STACK_TREE_NODES_MAX (1 << 21)

struct stack_tree {
        struct profile *profile;
        size_t nodes_max;
        /* Makes an image a module of the profile, if it is not one yet, and gives its index. */
        uint32_t (*module_of)(void *context, struct image *image);
        void *context;
        /* The rest starts as zeroes. */
        VEC(struct path_step) last_path; /* outermost first */
        struct stack_credit *credits;
        bool has_cut;
};

/* Leaves the tree ready for a new profile at the same address. */
void stack_tree_deinit(struct stack_tree *tree);

/* Gives the stack of these places, innermost first, or of as many as the budget allows. A place
 * with no image marks a cut, and its address is the cause. It may change the places. */
uint32_t stack_tree_add(struct stack_tree *tree, place_vec *places);
/* The stack that has only the leaf of that one. */
uint32_t stack_tree_cut_to_leaf(struct stack_tree *tree, uint32_t stack);

#endif
