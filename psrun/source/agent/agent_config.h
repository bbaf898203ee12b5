/* What the agent is told to do, and whether it can. */
#ifndef PSRUN_SOURCE_AGENT_AGENT_CONFIG_H
#define PSRUN_SOURCE_AGENT_AGENT_CONFIG_H

#include "psrun/agent/channel.h"
#include "psrun/source/source.h"

/* With CLASS_PERF, the agent samples only the heap. */
bool agent_config_make(struct channel_settings *settings, enum sampling_class class,
                       const struct measurement *measurement, const struct target *target,
                       struct error *err);

/* The path of a file of the agent's, which the caller frees; or NULL if it is missing. */
char *agent_config_find_library(const char *relative, struct error *err);

#endif
