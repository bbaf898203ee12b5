/* Calling the kernel behind the C library's back. */
#ifndef BARE_H
#define BARE_H

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../../../psrun/agent/arch_syscall.h"
#include "work.h"

/* Returns when the thread has ended. It shares its creator's thread-local data. */
static inline void run_bare_thread(int (*function)(void *))
{
        static _Alignas(16) char stack[1 << 16];
        static pid_t tid;
        int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                    CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;

        CHECK(clone(function, stack + sizeof(stack), flags, NULL, &tid, NULL, &tid) > 0);
        for (pid_t seen; (seen = __atomic_load_n(&tid, __ATOMIC_ACQUIRE));)
                syscall(SYS_futex, &tid, FUTEX_WAIT, seen, NULL);
}

#endif
