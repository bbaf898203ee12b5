/* Using up a set amount of a thread's CPU time, whatever the machine's speed and load. */
#ifndef BURN_H
#define BURN_H

#include <time.h>

static inline double clock_ms(clockid_t clock)
{
        struct timespec now;

        clock_gettime(clock, &now);
        return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static inline double thread_cpu_ms(void)
{
        return clock_ms(CLOCK_THREAD_CPUTIME_ID);
}

/* A macro, so that the time falls on the line that uses it. Reading the CPU clock is a system call
 * that lets the scheduler switch between ticks, where timers miss the thread. So this spins by the
 * wall clock for what is left, and only then looks again. */
#define BURN(ms)                                                                                   \
        for (double burn_end = thread_cpu_ms() + (ms), burn_left;                                  \
             (burn_left = burn_end - thread_cpu_ms()) > 0;)                                        \
                for (double burn_stop = clock_ms(CLOCK_MONOTONIC) + burn_left; burn_left > 0;      \
                     burn_left = burn_stop - clock_ms(CLOCK_MONOTONIC))                            \
                        for (unsigned long burn_i = 0, burn_x = 1; burn_i < 50000; burn_i++)       \
        __asm__ volatile("" : "=r"(burn_x) : "0"(burn_x * burn_x))

#endif
