/* The basic blocks and loops of a function's instructions. */
#ifndef PSPROCESS_CODE_BLOCKS_H
#define PSPROCESS_CODE_BLOCKS_H

#include "psprocess/code/listing.h"

/* A block ends at a branch, a jump or a return, and before their targets. Calls don't end one. */
void listing_find_blocks(struct listing *listing);
/* Then the loops. An indirect jump is taken to reach each block that nothing else reaches. */
void listing_find_loops(struct listing *listing);

#endif
