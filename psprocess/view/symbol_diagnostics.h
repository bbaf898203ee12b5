/* The diagnostics on names: one for each kind of error, naming the modules that have it. */
#ifndef PSPROCESS_VIEW_SYMBOL_DIAGNOSTICS_H
#define PSPROCESS_VIEW_SYMBOL_DIAGNOSTICS_H

#include "psprocess/view/report.h"

void diagnose_symbols(struct report *report);

#endif
