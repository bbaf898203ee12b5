/* The agent's private clock_gettime and getpid. */
#ifndef PSRUN_AGENT_OWN_CALLS_H
#define PSRUN_AGENT_OWN_CALLS_H

/* Until then, each reading of a clock is a system call. */
void own_calls_start(void);

#endif
