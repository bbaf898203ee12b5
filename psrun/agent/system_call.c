/* Following a program that calls the kernel by number, or makes processes without fork. */
#include "psrun/agent/system_call.h"

#include <sched.h>
#include <string.h>

#include "psrun/agent/agent.h"
#include "psrun/agent/exec.h"
#include "psrun/agent/next.h"
#include "psrun/agent/seccomp.h"
#include "psrun/agent/signals.h"
#include "psrun/agent/start.h"

/* With any of these, the child would share the agent's state or descriptors, or lack its TLS. */
#define UNLIKE_FORK (CLONE_VM | CLONE_FILES | CLONE_SETTLS)

static bool follows_clone(long flags)
{
        if ((flags & UNLIKE_FORK) || !agent_is_active())
                return false;
        agent_expect_process();
        return true;
}

static long fork_by_number(long number, long a, long b, long c, long d, long e)
{
        bool is_followed = follows_clone(number == SYS_clone ? a : 0);
        long child = kernel_call(number, a, b, c, d, e);

        if (is_followed && child == 0)
                agent_restart_in_child();
        return child;
}

struct kernel_action {
        sighandler_t handler;
        unsigned long flags;
        void (*restorer)(void);
        uint64_t mask;
};

static long set_sample_action(const struct kernel_action *given, struct kernel_action *before)
{
        struct sigaction action = {0};
        struct sigaction earlier;

        if (given) {
                action.sa_handler = given->handler;
                action.sa_flags = (int)given->flags;
                action.sa_restorer = given->restorer;
                memcpy(&action.sa_mask, &given->mask, sizeof(given->mask));
        }
        signals_swap_action(given ? &action : NULL, &earlier);
        if (before) {
                *before = (struct kernel_action){earlier.sa_handler, (unsigned)earlier.sa_flags,
                                                 earlier.sa_restorer};
                memcpy(&before->mask, &earlier.sa_mask, sizeof(before->mask));
        }
        return 0;
}

long system_call_follow(long number, long a, long b, long c, long d, long e, long f)
{
        switch (number) {
        case SYS_execve:
                return exec_by_number((const char *)a, (char **)b, (char **)c);
        case SYS_execveat:
                return exec_at((int)a, (const char *)b, (char **)c, (char **)d, (int)e);
#ifdef SYS_fork
        case SYS_fork:
#endif
        case SYS_clone:
                return fork_by_number(number, a, b, c, d, e);
        case SYS_rt_sigaction:
                if (signals_is_guarded((int)a) && d == sizeof(uint64_t))
                        return set_sample_action((const void *)b, (void *)c);
                return kernel_call(number, a, b, c, d);
        default:
                return seccomp_checked_syscall(number, a, b, c, d, e, f);
        }
}

struct clone_start {
        int (*function)(void *);
        void *argument;
};

/* The child has a copy of its parent's stack, and so of this argument. */
LEFT_OUT_OF_STACKS static int run_clone(void *opaque)
{
        struct clone_start start = *(struct clone_start *)opaque;

        /* Its stack may have no room for a signal's frame. */
        if (signals_have_own_stack())
                agent_restart_in_child();
        return start.function(start.argument);
}

INTERPOSE(int, clone,
          (int (*function)(void *), void *stack, int flags, void *argument, pid_t *parent_tid,
           void *tls, pid_t *child_tid))
{
        struct clone_start start = {function, argument};
        bool is_followed = function && follows_clone(flags);

        return next()->clone(is_followed ? run_clone : function, stack, flags,
                             is_followed ? &start : argument, parent_tid, tls, child_tid);
}

#if __GLIBC_PREREQ(2, 34)
/* It runs none of pthread_atfork's handlers. */
EXPORTED pid_t _Fork(void)
{
        bool is_followed = follows_clone(0);
        pid_t child = next()->_Fork();

        if (is_followed && child == 0)
                agent_restart_in_child();
        return child;
}
#endif
