/* Completing the options from PerfSuite's variables and configurations, and checking the whole. */
#ifndef PSRUN_CLI_SETTINGS_H
#define PSRUN_CLI_SETTINGS_H

#include "psrun/cli/options.h"

/* A flag wins over a variable, and a variable over the configuration. Refuses what conflicts. */
bool settings_complete(struct options *options, struct error *err);

#endif
