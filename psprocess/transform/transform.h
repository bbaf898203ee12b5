/* Transforms: each takes a symbolized profile, changes its samples, and says so in a diagnostic. */
#ifndef PSPROCESS_TRANSFORM_TRANSFORM_H
#define PSPROCESS_TRANSFORM_TRANSFORM_H

#include "psprocess/symbols/symbols.h"
#include "psprocess/transform/rules.h"

/* If one profile has cycles where the other has only a CPU clock, turns those cycles into CPU time.
 */
void clocks_reconcile(struct profile *a, struct profile *b);

/* Moves samples back to the instructions that caused them. This adds locations, so the profile must
 * then be symbolized again. */
void skid_correct(struct profile *profile, const struct symbol_options *options);

/* Gives the stacks their contexts, and joins OpenMP workers' stacks. With labels, which takes a
 * profile that was read with ACTIVITY_LABELS, threads get roles and samples activities and uses. */
void activities_assign(struct profile *profile, const struct activity_rules *rules, bool labels);
/* Leaves out the samples of other activities than wanted, which has a bit for each. */
bool activities_select(struct profile *profile, unsigned wanted, struct error *err);

/* A step of activities_assign, which gives false if there was no worker's stack to join. */
bool openmp_join(struct profile *profile);

#endif
