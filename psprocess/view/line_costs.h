/* What functions' lines cost with all that they inline and call, and where the functions are
 * called. */
#ifndef PSPROCESS_VIEW_LINE_COSTS_H
#define PSPROCESS_VIEW_LINE_COSTS_H

#include "psprocess/view/report.h"

/* Adds to the report's function costs those of the representatives that it lacks. */
void line_costs_measure(struct report *report, const index_vec *functions);

#endif
