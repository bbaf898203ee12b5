/* One pass over the tree, in which a parent comes before its children. */
#include "psprocess/view/neighbours.h"

static uint32_t id_of_node(const struct call_tree *tree, const uint32_t *ids, size_t node)
{
        uint32_t function = tree->nodes.items[node].function;

        return ids ? ids[function] : function;
}

void neighbours_init(struct neighbours *neighbours, const struct call_tree *tree,
                     const uint32_t *ids, uint32_t wanted, uint32_t nobody)
{
        size_t count = tree->nodes.count;
        uint32_t *callers = alloc_zeroed(count, sizeof(uint32_t));
        uint32_t *callees = alloc_zeroed(count, sizeof(uint32_t));

        *neighbours = (struct neighbours){callers, callees, alloc_zeroed(count, sizeof(uint32_t))};
        for (size_t i = 0; i < count; i++) {
                uint32_t parent = tree->nodes.items[i].parent;
                uint32_t caller = parent == NO_INDEX ? nobody : id_of_node(tree, ids, parent);
                bool is_inside = parent != NO_INDEX && callers[parent] != NO_INDEX;
                bool is_call = id_of_node(tree, ids, i) == wanted;

                callers[i] = is_inside ? callers[parent] : is_call ? caller : NO_INDEX;
                neighbours->recursive[i] = is_inside && is_call ? caller : NO_INDEX;
                neighbours->recurs |= is_inside && is_call;
                callees[i] = is_call            ? nobody
                             : caller == wanted ? id_of_node(tree, ids, i)
                             : is_inside        ? callees[parent]
                                                : NO_INDEX;
        }
}

void neighbours_deinit(struct neighbours *neighbours)
{
        free(neighbours->callers);
        free(neighbours->callees);
        free(neighbours->recursive);
}
