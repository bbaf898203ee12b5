/* A timer on the calling thread's CPU time. */
#include "psrun/agent/timer.h"

#include "psprof/number.h"
#include "psrun/agent/agent.h"
#include "psrun/agent/signals.h"

/* The kernel's ids for two clocks of the calling thread. They advance by whole ticks, charged to
 * whoever runs at the tick, so a thread that lives for less than one still gets its fair chance.
 * A timer on user time never fires within a system call, which it would interrupt. */
#define CLOCK_OWN_USER_AND_SYSTEM_TIME (-4)
#define CLOCK_OWN_USER_TIME (-3)

static struct timespec as_timespec(uint64_t ns)
{
        return (struct timespec){(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
}

bool cpu_timer_start(struct cpu_timer *timer, uint64_t chance)
{
        uint64_t period_ns = agent.settings.timer_period_ns;
        struct sigevent notice = {.sigev_notify = SIGEV_THREAD_ID,
                                  .sigev_signo = SAMPLE_SIGNAL,
                                  .sigev_value.sival_ptr = &agent};
        int clock = agent.settings.timer_counts_system_time ? CLOCK_OWN_USER_AND_SYSTEM_TIME
                                                            : CLOCK_OWN_USER_TIME;

        notice._sigev_un._tid = (pid_t)syscall(SYS_gettid);
        timer->exists = period_ns && syscall(SYS_timer_create, clock, &notice, &timer->id) == 0;
        if (!timer->exists)
                return false;
        struct itimerspec times = {as_timespec(period_ns), as_timespec(1 + chance % period_ns)};

        if (syscall(SYS_timer_settime, timer->id, 0, &times, NULL) != 0)
                cpu_timer_stop(timer);
        return timer->exists;
}

void cpu_timer_stop(struct cpu_timer *timer)
{
        if (timer->exists)
                syscall(SYS_timer_delete, timer->id);
        timer->exists = false;
}

uint32_t cpu_timer_weight(const siginfo_t *info)
{
        if (info->si_code != SI_TIMER || info->si_value.sival_ptr != &agent)
                return 0;
        return 1 + (uint32_t)info->si_overrun;
}
