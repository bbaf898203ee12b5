/* Starting PAPI. This is also compiled into the agent's module, so it allocates nothing itself. */
#ifndef PSPROF_PAPI_START_H
#define PSPROF_PAPI_START_H

#include <stdbool.h>
#include <stddef.h>

/* Starts PAPI with the CPU's component alone. On failure, reason gets the cause. */
bool papi_start_library(char *reason, size_t size);

#endif
