/* Measuring a command that psrun launches. */
#ifndef PSRUN_SESSION_COMMAND_H
#define PSRUN_SESSION_COMMAND_H

#include "psrun/cli/options.h"

/* How psrun is to end. */
struct termination {
        int status;
        int signal_number; /* if not 0, by this signal instead */
};

/* Runs the command to its end, and says what there is to say. */
struct termination command_run(const struct options *options);

#endif
