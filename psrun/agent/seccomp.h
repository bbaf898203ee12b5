/* Leaving a process before it installs a seccomp filter that the agent's system calls could trip.
 */
#ifndef PSRUN_AGENT_SECCOMP_H
#define PSRUN_AGENT_SECCOMP_H

/* As syscall(2). If the call installs such a filter, the agent retires first. */
long seccomp_checked_syscall(long number, ...);
/* Takes the calls that cannot install one: the next library's syscall, once the agent has started.
 * Allocators make calls before that, when dlsym would call them back. */
extern long (*seccomp_other_syscall)(long number, ...);

#endif
