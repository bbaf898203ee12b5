/* What the processes used along the time axis, in bins that are fine enough to draw. */
#ifndef PSPROCESS_VIEW_USAGE_CURVE_H
#define PSPROCESS_VIEW_USAGE_CURVE_H

#include "psprocess/view/timeline.h"
#include "psprof/timeline.h"

#define USAGE_CURVE_BINS 1000

/* The bins are of equal length, and cover the axis. Values are sums over the processes, for one
 * run. The resident memory is the most at any moment. */
struct usage_curve {
        bool has_usage;
        double values[USAGE_KIND_COUNT][USAGE_CURVE_BINS];
};

/* The caller frees it. */
struct usage_curve *usage_curve_create(const struct profile *profile, const struct time_axis *axis);

#endif
