/* Several events side by side. */
#ifndef PSPROCESS_VIEW_EVENTS_H
#define PSPROCESS_VIEW_EVENTS_H

#include "psprocess/view/report.h"

/* Fills in the report's event labels, and the ratios that its events allow. */
void events_label(struct report *report);

/* Whether the amounts of two profiles' events measure one thing, by whatever name and class. */
bool events_are_comparable(const struct sampled_event *a, const struct sampled_event *b);

/* The runs that sampled the event, and at least 1. Amounts of different events, or of different
 * profiles, compare only after division by this. */
uint32_t events_count_runs(const struct profile *profile, uint32_t event);

/* If one profile has cycles where the other has only a CPU clock, turns those cycles into CPU time,
 * and adds a note. Call it before anything is computed from either. */
void events_reconcile(struct profile *a, struct profile *b);

#endif
