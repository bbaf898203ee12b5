/* The functions that the agent stands in front of. */
#ifndef PSRUN_AGENT_NEXT_H
#define PSRUN_AGENT_NEXT_H

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>
#include <unistd.h>

#define NEXT_FUNCTIONS(X)                                                                          \
        X(dlclose)                                                                                 \
        X(execve)                                                                                  \
        X(execvpe)                                                                                 \
        X(fexecve)                                                                                 \
        X(popen)                                                                                   \
        X(posix_spawn)                                                                             \
        X(posix_spawnp)                                                                            \
        X(pthread_create)                                                                          \
        X(pthread_sigmask)                                                                         \
        X(sigaction)                                                                               \
        X(signal)                                                                                  \
        X(sigprocmask)                                                                             \
        X(syscall)                                                                                 \
        X(system)                                                                                  \
        X(sysv_signal)                                                                             \
        X(thrd_create)

struct next_functions {
#define DECLARE(name) __typeof__(name) *(name);
        NEXT_FUNCTIONS(DECLARE)
#undef DECLARE
};

/* Those of the libraries after the agent. Safe in a signal handler once the agent has started. */
const struct next_functions *next(void);

#endif
