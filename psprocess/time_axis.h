/* Settling a report's time axis. */
#ifndef PSPROCESS_TIME_AXIS_H
#define PSPROCESS_TIME_AXIS_H

#include "psprocess/view/report.h"

/* Fills in the axis's extent, and applies --from and --to. It refuses documents without times where
 * those are needed, and a range with no samples. */
bool time_axis_settle(struct report *report, struct error *err);

#endif
