/* Lining up two builds of a function. */
#ifndef PSPROCESS_CODE_ALIGNMENT_H
#define PSPROCESS_CODE_ALIGNMENT_H

#include "psprocess/code/listing.h"

/* Sets the indexes of the listing's pairs, which hold every instruction of it and of its base, in
 * order. Instructions pair if they are the same but for addresses, or else share a mnemonic. */
void listing_align(struct listing *listing);

#endif
