/* A function's callers and callees, as IDs for the nodes of a call tree.
 *
 * A sample counts for the caller of the function's outermost call, and for the callee of its
 * innermost, so each table adds up to the inclusive weight. Callers within a recursion are apart.
 */
#ifndef PSPROCESS_VIEW_NEIGHBOURS_H
#define PSPROCESS_VIEW_NEIGHBOURS_H

#include "psprocess/query/query.h"

#define NO_CALLER_LABEL "(no caller)"
#define SELF_LABEL "(self)"

struct neighbours {
        uint32_t *callers;
        uint32_t *callees;
        uint32_t *recursive; /* for an inclusive query */
        bool recurs;
};

/* ids has one for each function; with NULL an ID is the function. nobody is the ID of a root's
 * caller, and the callee of the function's own samples. */
void neighbours_init(struct neighbours *neighbours, const struct call_tree *tree,
                     const uint32_t *ids, uint32_t wanted, uint32_t nobody);
void neighbours_deinit(struct neighbours *neighbours);

#endif
