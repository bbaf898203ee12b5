/* Folding the lightest nodes of call trees. A kept node has its true weights. Its children that
 * were not kept, with all below them, become one child whose function is NO_INDEX. */
#ifndef PSPROCESS_FORMAT_HTML_FOLD_H
#define PSPROCESS_FORMAT_HTML_FOLD_H

#include "psprocess/view/frame_changes.h"

/* For each side, whether each node of its tree is on one of the limit heaviest call paths. With
 * keys the report is a comparison, whose sides keep the same paths, so that none seems to be new or
 * gone. Without, only SIDE_CURRENT gets an array. The caller frees them. */
void fold_choose(const struct report *report, const struct frame_keys *keys, size_t limit,
                 bool *is_kept[SIDE_COUNT]);
/* With no is_kept, all is folded. The result refers to tree's weights; call_tree_deinit frees it.
 */
struct call_tree fold_tree(const struct profile *profile, const struct call_tree *tree,
                           const bool *is_kept);

#endif
