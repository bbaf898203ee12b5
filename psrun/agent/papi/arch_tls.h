/* The calling thread's copy of PAPI's thread-local variables. */
#ifndef PSRUN_AGENT_PAPI_ARCH_TLS_H
#define PSRUN_AGENT_PAPI_ARCH_TLS_H

#include <stdbool.h>

/* Before the thread calls PAPI. False if memory has run out. */
bool tls_allocate(void);
/* Once PAPI has forgotten the thread. */
void tls_release(void);

#endif
