/* Calls of the run-times by their call site, and how such rows spread over the report's groups. */
#ifndef PSPROCESS_VIEW_CALL_SITES_H
#define PSPROCESS_VIEW_CALL_SITES_H

#include "psprocess/view/report.h"

/* Fills in the report's call sites. */
void call_sites_find(struct report *report);
/* The heaviest of an activity that has a known site, or NULL. */
const struct call_row *call_sites_leading(const struct report *report, enum activity activity);

/* A row for each activity that has samples. */
void call_sites_add_activities(struct report *report, row_vec *rows);
/* Whether these rows have spreads: with --by, or over the ranks of jobs of one size. */
bool call_sites_have_spreads(const struct report *report);
/* For each stack, the ID of the row that its calls would have. The caller frees them. */
uint32_t *call_sites_identify(const struct report *report);
/* The label of the row for a stack's samples of one of the CALLED_ACTIVITIES. */
const char *call_sites_label(const struct report *report, uint32_t stack, enum activity activity);

#endif
