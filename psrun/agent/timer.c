/* A timer on the calling thread's CPU time. */
#include "psrun/agent/timer.h"

#include <sys/resource.h>

#include "psprof/clock.h"
#include "psrun/agent/agent.h"
#include "psrun/agent/signals.h"

/* The kernel's ids for two clocks of the calling thread. They advance by whole ticks, charged to
 * whoever runs at the tick, so a thread that lives for less than one still gets its fair chance.
 * A timer on user time never fires within a system call, which it would interrupt. */
#define CLOCK_OWN_USER_AND_SYSTEM_TIME (-4)
#define CLOCK_OWN_USER_TIME (-3)

/* One more than the id of each slot's timer, or 0. */
static _Atomic int timer_ids[CHANNEL_SLOTS_MAX];
static _Atomic uint32_t timer_count;

static struct timespec as_timespec(uint64_t ns)
{
        return (struct timespec){(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
}

bool cpu_timer_start(struct cpu_timer *timer, uint32_t slot, uint64_t chance)
{
        uint64_t period_ns = agent.settings.timer_period_ns;
        struct sigevent notice = {.sigev_notify = SIGEV_THREAD_ID,
                                  .sigev_signo = SAMPLE_SIGNAL,
                                  .sigev_value.sival_ptr = &agent};
        int clock = agent.settings.timer_counts_system_time ? CLOCK_OWN_USER_AND_SYSTEM_TIME
                                                            : CLOCK_OWN_USER_TIME;

        notice._sigev_un._tid = (pid_t)kernel_call(SYS_gettid);
        timer->has_fired = false;
        timer->exists = period_ns && kernel_call(SYS_timer_create, clock, &notice, &timer->id) == 0;
        if (!timer->exists)
                return false;
        timer->slot = slot;
        timer_ids[slot] = timer->id + 1;
        timer_count++;
        struct itimerspec times = {as_timespec(period_ns), as_timespec(1 + chance % period_ns)};

        if (kernel_call(SYS_timer_settime, timer->id, 0, &times, NULL) != 0)
                cpu_timer_stop(timer);
        return timer->exists;
}

void cpu_timer_stop(struct cpu_timer *timer)
{
        if (timer->exists) {
                timer_ids[timer->slot] = 0;
                timer_count--;
                kernel_call(SYS_timer_delete, timer->id);
        }
        timer->exists = false;
}

void cpu_timer_disarm_all(void)
{
        static const struct itimerspec never;

        for (size_t i = 0; i < CHANNEL_SLOTS_MAX; i++)
                if (timer_ids[i])
                        kernel_call(SYS_timer_settime, timer_ids[i] - 1, 0, &never);
}

/* Writes only where it must, since each page that a child writes to is copied. */
void cpu_timer_forget_all(void)
{
        for (size_t i = 0; timer_count && i < CHANNEL_SLOTS_MAX; i++) {
                if (timer_ids[i]) {
                        timer_ids[i] = 0;
                        timer_count--;
                }
        }
}

bool cpu_timer_sent(const siginfo_t *info)
{
        return info->si_code == SI_TIMER && info->si_value.sival_ptr == &agent;
}

static uint64_t read_exact_ns(void)
{
        struct rusage usage = {0};

        kernel_call(SYS_getrusage, RUSAGE_THREAD, &usage);
        return timeval_ns(usage.ru_utime) +
               (agent.settings.timer_counts_system_time ? timeval_ns(usage.ru_stime) : 0);
}

/* On a busy machine a thread meets more ticks than its due, or fewer. So only the first signal is
 * weighed by them, for the sake of the short threads that met none. */
uint32_t cpu_timer_weigh(struct cpu_timer *timer, const siginfo_t *info)
{
        uint64_t period_ns = agent.settings.timer_period_ns;
        uint64_t due_ns = read_exact_ns() + period_ns / 2;

        if (!timer->has_fired) {
                timer->has_fired = true;
                timer->weighed_ns = due_ns - period_ns / 2;
                return 1 + (uint32_t)info->si_overrun;
        }
        uint64_t periods =
                due_ns > timer->weighed_ns ? (due_ns - timer->weighed_ns) / period_ns : 0;

        timer->weighed_ns += periods * period_ns;
        return (uint32_t)periods;
}
