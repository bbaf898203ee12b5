/* The comparison of two sets of runs. */
#ifndef PSPROCESS_VIEW_COMPARE_H
#define PSPROCESS_VIEW_COMPARE_H

#include "psprocess/view/report.h"

/* Adds a comparison for each event that both sides have, with its section and notes. Both reports
 * must be complete, and their profiles split by run. base must outlive report. */
bool compare_add(struct report *report, const struct report *base, struct error *err);

#endif
