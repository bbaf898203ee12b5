/* The diagnostic on stacks that were cut short: their causes, and the remedies that can work. */
#ifndef PSPROCESS_VIEW_CUT_DIAGNOSTICS_H
#define PSPROCESS_VIEW_CUT_DIAGNOSTICS_H

#include "psprocess/view/report.h"

void diagnose_cut_stacks(struct report *report);

#endif
