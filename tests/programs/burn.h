/* Using up a set amount of a thread's CPU time, whatever the machine's speed and load. */
#ifndef BURN_H
#define BURN_H

#include <time.h>

static inline double thread_cpu_ms(void)
{
        struct timespec now;

        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
        return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* A macro, so that the time falls on the line that uses it. Reading the clock is a system call,
 * so it is done only every 100 microseconds or so. */
#define BURN(ms)                                                                                   \
        for (double burn_end = thread_cpu_ms() + (ms); thread_cpu_ms() < burn_end;)                \
                for (unsigned long burn_i = 0, burn_x = 1; burn_i < 100000; burn_i++)              \
        __asm__ volatile("" : "=r"(burn_x) : "0"(burn_x * burn_x))

#endif
