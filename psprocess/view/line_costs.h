/* What functions' lines cost with all that they inline and call, and where the functions are
 * called. */
#ifndef PSPROCESS_VIEW_LINE_COSTS_H
#define PSPROCESS_VIEW_LINE_COSTS_H

#include "psprocess/view/report.h"

/* Adds to the report's function costs those of the representatives that it lacks. */
void line_costs_measure(struct report *report, const index_vec *functions);
/* Of any copy of a function that was measured. Valid until more are. */
struct function_costs *line_costs_of(const struct report *report, uint32_t function);

#endif
