/* The calls of syscall(2) that the agent must know of. */
#ifndef PSRUN_AGENT_SYSTEM_CALL_H
#define PSRUN_AGENT_SYSTEM_CALL_H

/* As syscall(2). A clone must not name a stack. */
long system_call_follow(long number, long a, long b, long c, long d, long e, long f);

#endif
