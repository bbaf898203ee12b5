/* A thread that does nothing but read the clock, and so sees all the time that is taken from it. */
#ifndef BENCH_SPIN_H
#define BENCH_SPIN_H

#include <inttypes.h>
#include <stdio.h>

#include "psprof/clock.h"

#define SPIN_NS (300 * NS_PER_MS)
#define PERIOD_NS (NS_PER_SECOND / 997)
/* Far longer than one reading of the clock, and shorter than any interrupt. */
#define GAP_NS 400
/* What a sample with a call stack has to copy. */
#define STACK_BYTES 16384

/* Prints the nanoseconds that were lost in gaps. */
static void spin(void)
{
        char frame[STACK_BYTES] = "";
        uint64_t start_ns = clock_now_ns();
        uint64_t lost_ns = 0;

        __asm__ volatile("" : : "r"(frame) : "memory");
        for (uint64_t last_ns = start_ns; last_ns - start_ns < SPIN_NS;) {
                uint64_t now_ns = clock_now_ns();

                if (now_ns - last_ns > GAP_NS)
                        lost_ns += now_ns - last_ns;
                last_ns = now_ns;
        }
        printf("lost %" PRIu64 "\n", lost_ns);
}

#endif
