/* The four summaries. */
#ifndef PSPROCESS_VIEW_SUMMARIES_H
#define PSPROCESS_VIEW_SUMMARIES_H

#include "psprocess/view/report.h"

/* Fills in the summaries and, with stacks, the inclusive weights. Functions must be labelled. */
void summaries_add(struct report *report);

/* The summaries of one group's samples, or of all with NO_INDEX, with at most top rows each.
 * Gives those samples' totals. */
const struct weight *summaries_of_group(struct report *report, uint32_t group, uint64_t top,
                                        row_vec summaries[SUMMARY_COUNT]);

#endif
