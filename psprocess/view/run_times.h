/* Interpreters and virtual machines, which name the program's functions only when asked. */
#ifndef PSPROCESS_VIEW_RUN_TIMES_H
#define PSPROCESS_VIEW_RUN_TIMES_H

#include "psprocess/view/report.h"

enum run_time { RUN_TIME_NONE, RUN_TIME_PYTHON, RUN_TIME_JAVA, RUN_TIME_NODE, RUN_TIME_COUNT };

/* The one whose own code the module is. */
enum run_time run_time_of(const struct module *module);
bool run_time_is_present(const struct profile *profile, enum run_time run_time);
/* Gives the flag of each one that is hot, and has named nothing. */
void diagnose_run_times(struct report *report);

#endif
