/* The link-map namespace that the module shares with PAPI. */
#ifndef PSRUN_AGENT_PAPI_NAMESPACE_H
#define PSRUN_AGENT_PAPI_NAMESPACE_H

#include <stdbool.h>
#include <stddef.h>

/* Whether all the libraries that PAPI brought in are known to leave a program alone. If not, reason
 * says why. By then they have run, so this is for psrun's trial, before any program starts. */
bool namespace_is_safe(char *reason, size_t size);
/* Gives PAPI an environment of its own, with the variables that choose libpfm's CPU, and an empty
 * table of presets. The program's may tell its own copy of PAPI to print, or to read files of
 * events. */
void namespace_filter_environment(void);

#endif
