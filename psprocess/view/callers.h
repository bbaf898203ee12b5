/* A function's callers and callees. */
#ifndef PSPROCESS_VIEW_CALLERS_H
#define PSPROCESS_VIEW_CALLERS_H

#include "psprocess/view/report.h"

/* Adds breakdowns for each function that name stands for, from the report's tree. A sample counts
 * for the caller of the function's outermost call, and for the callee of its innermost, so each
 * table adds up to the inclusive weight. Callers within a recursion get a table of their own. */
bool callers_add(struct report *report, const char *name, struct error *err);

#endif
