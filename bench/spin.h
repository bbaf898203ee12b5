/* A thread that does nothing but read the clock, and so sees all the time that is taken from it. */
#ifndef BENCH_SPIN_H
#define BENCH_SPIN_H

#include <inttypes.h>
#include <stdio.h>

#include "psprof/clock.h"

#define WINDOWS 50
#define WINDOW_NS (20 * NS_PER_MS)
#define PERIOD_NS (NS_PER_SECOND / 997)
/* Far longer than one reading of the clock, and shorter than any interrupt. */
#define GAP_NS 400
/* What a sample with a call stack has to copy. */
#define STACK_BYTES 16384

/* The time for which other processes, such as a profiler, have had this thread's CPU. */
static uint64_t waited_ns(void)
{
        FILE *file = fopen("/proc/thread-self/schedstat", "r");
        uint64_t waited = 0;

        if (file) {
                if (fscanf(file, "%*u %" SCNu64, &waited) != 1)
                        waited = 0;
                fclose(file);
        }
        return waited;
}

/* Spins for a second. Prints the nanoseconds that each window lost in gaps, and those waited. */
static void spin(void)
{
        volatile uint64_t lost_ns[STACK_BYTES / sizeof(uint64_t)] = {0};
        uint64_t waited_before_ns = waited_ns();
        uint64_t start_ns = clock_now_ns();

        for (uint64_t last_ns = start_ns; last_ns - start_ns < WINDOWS * WINDOW_NS;) {
                uint64_t now_ns = clock_now_ns();

                if (now_ns - last_ns > GAP_NS)
                        lost_ns[(last_ns - start_ns) / WINDOW_NS] += now_ns - last_ns;
                last_ns = now_ns;
        }
        printf("waited %" PRIu64 "\n", waited_ns() - waited_before_ns);
        for (int i = 0; i < WINDOWS; i++)
                printf("lost %" PRIu64 "\n", lost_ns[i]);
}

#endif
