/* What a comparison learns from its runs and not from their samples. */
#ifndef PSPROCESS_VIEW_WHOLE_RUNS_H
#define PSPROCESS_VIEW_WHOLE_RUNS_H

#include "psprocess/view/report.h"

/* Sets the report's unfair if a run was cut short, failed or lacks ranks. */
void whole_runs_check_work(struct report *report);
/* After the events' comparisons: fills in cpu_time, and notes what the samples cannot show. */
void whole_runs_compare_times(struct report *report);

#endif
