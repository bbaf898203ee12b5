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

static inline double thread_cpu_ms(void)
{
        return (double)clock_ns(CLOCK_THREAD_CPUTIME_ID) / 1e6;
}

/* A macro, so that the time falls on the line that uses it. Reading the CPU clock is a system call
 * that lets the scheduler switch between ticks, where timers miss the thread. So this spins by the
 * wall clock for what is left, and only then looks again. */
#define BURN(ms)                                                                                   \
        for (long long burn_left,                                                                  \
             burn_end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + (long long)((ms)*1e6);                 \
             (burn_left = burn_end - clock_ns(CLOCK_THREAD_CPUTIME_ID)) > 0;)                      \
                for (long long burn_stop = clock_ns(CLOCK_MONOTONIC) + burn_left; burn_left > 0;   \
                     burn_left = burn_stop - clock_ns(CLOCK_MONOTONIC))                            \
                        for (unsigned long burn_i = 0, burn_x = 1; burn_i < 50000; burn_i++)       \
        __asm__ volatile("" : "=r"(burn_x) : "0"(burn_x * burn_x))

#endif
