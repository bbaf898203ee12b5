/* Leaving a process before it installs a seccomp filter that the agent's system calls could trip.
 *
 * The filter is given to the kernel through prctl or syscall, also by libseccomp. One that only
 * refuses calls does no harm: sampling then fails, and says so. */
#include "psrun/agent/seccomp.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdarg.h>
#include <sys/prctl.h>

#include "psrun/agent/agent.h"
#include "psrun/agent/thread.h"

static bool may_kill(const struct sock_filter *rule)
{
        uint32_t action = rule->k & SECCOMP_RET_ACTION;

        return BPF_CLASS(rule->code) == BPF_RET &&
               (BPF_RVAL(rule->code) != BPF_K || action < SECCOMP_RET_ERRNO);
}

/* libseccomp probes the kernel with a null filter. */
static bool filter_may_kill(const struct sock_fprog *filter)
{
        if (!filter || !filter->filter)
                return false;
        for (size_t i = 0; i < filter->len && i < BPF_MAXINSNS; i++)
                if (may_kill(&filter->filter[i]))
                        return true;
        return false;
}

static void before_filter(bool strict, bool filtering, long filter)
{
        int saved_errno = errno;

        if (agent.channel && !agent.is_retired &&
            (strict || (filtering && filter_may_kill((const void *)filter)))) {
                if (agent_is_active())
                        thread_retire_all(FAILURE_SECCOMP);
                else
                        agent.confined_child = getpid();
        }
        errno = saved_errno;
}

long (*seccomp_other_syscall)(long number, ...) = seccomp_checked_syscall;

long seccomp_checked_syscall(long number, ...)
{
        long words[6];
        va_list rest;

        va_start(rest, number);
        for (size_t i = 0; i < 6; i++)
                words[i] = va_arg(rest, long);
        va_end(rest);
        if (number == SYS_seccomp)
                before_filter((int)words[0] == SECCOMP_SET_MODE_STRICT,
                              (int)words[0] == SECCOMP_SET_MODE_FILTER, words[2]);
        if (number == SYS_prctl && (int)words[0] == PR_SET_SECCOMP)
                before_filter((int)words[1] == SECCOMP_MODE_STRICT,
                              (int)words[1] == SECCOMP_MODE_FILTER, words[2]);
        return kernel_call(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

INTERPOSE(int, prctl, (int option, long a, long b, long c, long d))
{
        return (int)seccomp_checked_syscall(SYS_prctl, (long)option, a, b, c, d, 0L);
}
