/* The notes: whatever limits a report, each with its remedy. */
#ifndef PSPROCESS_VIEW_DIAGNOSTICS_H
#define PSPROCESS_VIEW_DIAGNOSTICS_H

#include "psprocess/view/report.h"

/* Adds those on the runs and their samples, ahead of the profile's earlier notes, which it sorts.
 */
void notes_add(struct report *report);

#endif
