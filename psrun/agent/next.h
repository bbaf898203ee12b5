/* The functions that the agent stands in front of. */
#ifndef PSRUN_AGENT_NEXT_H
#define PSRUN_AGENT_NEXT_H

#include <aio.h>
#include <dlfcn.h>
#include <mqueue.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <threads.h>
#include <unistd.h>

#if __GLIBC_PREREQ(2, 34)
#define NEWER_FUNCTIONS(X) X(_Fork)
#else
#define NEWER_FUNCTIONS(X)
#endif

#define NEXT_FUNCTIONS(X)                                                                          \
        NEWER_FUNCTIONS(X)                                                                         \
        X(aio_fsync)                                                                               \
        X(aio_read)                                                                                \
        X(aio_write)                                                                               \
        X(clone)                                                                                   \
        X(dlclose)                                                                                 \
        X(dlmopen)                                                                                 \
        X(execve)                                                                                  \
        X(execvpe)                                                                                 \
        X(fexecve)                                                                                 \
        X(lio_listio)                                                                              \
        X(mprotect)                                                                                \
        X(mq_notify)                                                                               \
        X(popen)                                                                                   \
        X(posix_spawn)                                                                             \
        X(posix_spawnp)                                                                            \
        X(pthread_create)                                                                          \
        X(pthread_sigmask)                                                                         \
        X(sigaction)                                                                               \
        X(sigaltstack)                                                                             \
        X(signal)                                                                                  \
        X(sigprocmask)                                                                             \
        X(syscall)                                                                                 \
        X(system)                                                                                  \
        X(sysv_signal)                                                                             \
        X(thrd_create)                                                                             \
        X(timer_create)                                                                            \
        X(timer_delete)                                                                            \
        X(timer_getoverrun)                                                                        \
        X(timer_gettime)                                                                           \
        X(timer_settime)

struct next_functions {
#define DECLARE(name) __typeof__(name) *(name);
        NEXT_FUNCTIONS(DECLARE)
#undef DECLARE
};

/* Those of the libraries after the agent. Safe in a signal handler once the agent has started. */
const struct next_functions *next(void);
/* Finding them may allocate, so what an allocator calls must not be the first to ask. */
bool next_is_found(void);

#endif
