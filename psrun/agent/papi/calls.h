/* The C library's functions as PAPI sees them. */
#ifndef PSRUN_AGENT_PAPI_CALLS_H
#define PSRUN_AGENT_PAPI_CALLS_H

#include <signal.h>

/* The handler that PAPI believes it has installed. */
extern void (*papi_signal_handler)(int number, siginfo_t *info, void *context);

#endif
