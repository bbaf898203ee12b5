/* The program's own functions that compute most, each with what it computes in system libraries. */
#ifndef PSPROCESS_VIEW_HOT_SPOTS_H
#define PSPROCESS_VIEW_HOT_SPOTS_H

#include "psprocess/view/report.h"

/* Appends at most count, the heaviest first, without their shares. */
void hot_spots_find(struct report *report, hot_spot_vec *spots, size_t count);

#endif
