/* The samples that have no name. */
#ifndef PSPROCESS_VIEW_UNKNOWN_H
#define PSPROCESS_VIEW_UNKNOWN_H

#include "psprocess/view/report.h"

struct weight unknown_total(const struct profile *profile, size_t event);

/* Adds breakdowns by cause, and by group and 1 MB region, and a note with each cause's remedy. */
void unknown_add(struct report *report);

#endif
