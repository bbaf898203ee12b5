/* The call tree by function. */
#ifndef PSPROCESS_VIEW_TREE_H
#define PSPROCESS_VIEW_TREE_H

#include "psprocess/view/report.h"

/* Fills in the report's tree. Nothing here recurses, so stacks may be of any depth. */
void tree_build(struct report *report);
/* Fills in the pruned tree: the --top heaviest nodes that reach -t, by inclusive weight. */
void tree_prune(struct report *report);

#endif
