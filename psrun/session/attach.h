/* Measuring what is already running: some processes, or the whole machine. */
#ifndef PSRUN_SESSION_ATTACH_H
#define PSRUN_SESSION_ATTACH_H

#include "psrun/cli/options.h"

/* Measures until the processes are gone, a limit is reached, or psrun is told to end. arguments
 * are psrun's own, which stand for the command line of any target but one process. */
bool attach_run(const struct options *options, char *const *arguments, struct error *err);

#endif
