/* Measuring a command that psrun launches. */
#ifndef PSRUN_COMMAND_H
#define PSRUN_COMMAND_H

#include "psrun/options.h"

/* How psrun is to end. */
struct ending {
        int status;
        int signal_number; /* if not 0, by this signal instead */
};

/* Runs the command to its end, and says what there is to say. */
struct ending command_run(const struct options *options);

#endif
