/* The calling thread's PAPI event set, kept by the module in papi/. Apart from papi_load, call
 * these with all signals blocked. They are safe in a signal handler and in a forked child. */
#ifndef PSRUN_AGENT_PAPI_H
#define PSRUN_AGENT_PAPI_H

#include "psrun/agent/channel.h"

/* Does nothing in class itimer. A failure shows in papi_start. */
void papi_load(int signal_number, overflow_handler *handler);
/* Drops the events of the parent's threads. */
void papi_enter_child(void);

/* chance is a random number, which places the first sample within the first period. */
enum sampling_failure papi_start(uint64_t chance);
void papi_stop(void);

/* See struct papi_module. The first is for a started thread. */
bool papi_dispatch(siginfo_t *info, void *context);
void papi_disable_all(void);

#endif
