/* Using up a set amount of a thread's CPU time, whatever the machine's speed and load. */
#ifndef BURN_H
#define BURN_H

#include <time.h>

static inline long long clock_ns(clockid_t clock)
{
        struct timespec now;

        clock_gettime(clock, &now);
        return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static inline double now_ms(void)
{
        return (double)clock_ns(CLOCK_MONOTONIC) / 1e6;
}

static inline double thread_cpu_ms(void)
{
        return (double)clock_ns(CLOCK_THREAD_CPUTIME_ID) / 1e6;
}

/* The time since *then_ns, which moves on to now, but at most a millisecond. A virtual machine can
 * stall for tens of them, and charge that to the running thread, which gets one sample for all. */
static inline long long step_ns(clockid_t clock, long long *then_ns)
{
        long long passed_ns = clock_ns(clock) - *then_ns;

        *then_ns += passed_ns;
        return passed_ns < 1000000 ? passed_ns : 1000000;
}

/* Repeats the next statement, which must be brief, for that long by the clock, without stalls. */
#define REPEAT_FOR(ns, clock)                                                                      \
        for (long long repeat_left = (ns), repeat_then = clock_ns(clock); repeat_left > 0;         \
             repeat_left -= step_ns(clock, &repeat_then))
#define REPEAT_FOR_CPU_MS(ms) REPEAT_FOR((ms)*1000000LL, CLOCK_THREAD_CPUTIME_ID)

/* A macro, so that the time falls on the line that uses it. Reading the CPU clock is a system call
 * that lets the scheduler switch between ticks, where timers miss the thread. So this spins by the
 * wall clock for what is left, and only then looks again. */
#define BURN(ms)                                                                                   \
        for (long long burn_left,                                                                  \
             burn_end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + (long long)((ms)*1e6);                 \
             (burn_left = burn_end - clock_ns(CLOCK_THREAD_CPUTIME_ID)) > 0;)                      \
                REPEAT_FOR(burn_left, CLOCK_MONOTONIC)                                             \
                        for (unsigned long burn_i = 0, burn_x = 1; burn_i < 50000; burn_i++)       \
        __asm__ volatile("" : "=r"(burn_x) : "0"(burn_x * burn_x))

#endif
