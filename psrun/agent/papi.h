/* The calling thread's PAPI event set, kept by the module in papi/. Apart from papi_load, call
 * these with all signals blocked. All but papi_load, papi_start and papi_stop are safe in a signal
 * handler and in a forked child. */
#ifndef PSRUN_AGENT_PAPI_H
#define PSRUN_AGENT_PAPI_H

#include "psrun/agent/papi/module.h"

/* Does nothing in class itimer. A failure shows in papi_start. */
void papi_load(void);
/* Drops the counters of the parent's threads. */
void papi_enter_child(void);

/* chance is a random number, which places the first sample within the first period. */
enum trouble papi_start(uint64_t chance);
void papi_stop(void);

/* For a started thread: see struct papi_module. */
bool papi_dispatch(siginfo_t *info, void *context, overflow_taker *take);
void papi_pause(void);
enum trouble papi_reopen(uint64_t chance);

#endif
