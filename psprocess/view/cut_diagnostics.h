/* The diagnostic on stacks that were cut short: their causes, and the remedies that can work. */
#ifndef PSPROCESS_VIEW_CUT_DIAGNOSTICS_H
#define PSPROCESS_VIEW_CUT_DIAGNOSTICS_H

#include "psprocess/view/report.h"

void diagnose_cut_stacks(struct report *report);
/* For a query by stack: 0 for each that lacks more than the start-up code, else NO_INDEX. The
 * caller frees the result. */
uint32_t *cut_stacks_select(const struct profile *profile);

#endif
