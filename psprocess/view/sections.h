/* The header and the sections of fields that open a report. */
#ifndef PSPROCESS_VIEW_SECTIONS_H
#define PSPROCESS_VIEW_SECTIONS_H

#include "psprocess/view/report.h"

/* The documents' names and commands, as the sections give them. */
const char *sections_sources(struct profile *profile);
const char *sections_commands(struct profile *profile);
/* The elapsed time of all the runs together. Each lasts as long as its longest process. */
double sections_run_seconds(const struct profile *profile);
/* The same of the runs that sampled the first event. */
double sections_sampled_run_seconds(const struct profile *profile);
/* The same for each run. The caller frees them. */
double *sections_seconds_by_run(const struct profile *profile);

#endif
