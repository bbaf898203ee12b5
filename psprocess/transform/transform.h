/* Transforms: each takes a symbolized profile, changes its samples, and says so in a diagnostic. */
#ifndef PSPROCESS_TRANSFORM_TRANSFORM_H
#define PSPROCESS_TRANSFORM_TRANSFORM_H

#include "psprocess/symbols/symbols.h"

/* If one profile has cycles where the other has only a CPU clock, turns those cycles into CPU time.
 */
void clocks_reconcile(struct profile *a, struct profile *b);

/* Moves samples back to the instructions that caused them. This adds locations, so the profile must
 * then be symbolized again. */
void skid_correct(struct profile *profile, const struct symbol_options *options);

#endif
