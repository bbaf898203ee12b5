/* The notes: whatever limits a report, each with its remedy. */
#ifndef PSPROCESS_ANALYSIS_NOTES_H
#define PSPROCESS_ANALYSIS_NOTES_H

#include "psprocess/model/report.h"

/* Adds those on the runs and their samples, ahead of the profile's earlier notes, which it sorts.
 */
void notes_add(struct report *report);

#endif
