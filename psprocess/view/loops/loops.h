/* Finding the hot loops, and their limits. */
#ifndef PSPROCESS_VIEW_LOOPS_LOOPS_H
#define PSPROCESS_VIEW_LOOPS_LOOPS_H

#include "psprocess/view/report.h"

/* Fills in the report's loops with those that have min_share of the samples that compute, unless an
 * earlier view has. It needs the own places. */
void hot_loops_find(struct report *report, double min_share);

/* Settles the width, the build and the limit of a loop that has its samples and facts. */
void hot_loop_diagnose(struct report *report, struct hot_loop *loop);

#endif
