/* Four functions with unequal shares of the CPU time, which the program measures and prints.
 * Their turns have random lengths or, given an argument, repeat every 4 ms. */
#include <stdio.h>
#include <stdlib.h>

#include "psprof/clock.h"

#define RUN_NS (2 * NS_PER_SECOND)
#define CYCLE_NS (4 * NS_PER_MS)
#define PARTS 4

/* The bodies differ, or the compiler would fold them into one. */
#define PART(name, constant)                                                                       \
        __attribute__((noinline)) static void name(uint64_t end_ns)                                \
        {                                                                                          \
                while (clock_now_ns() < end_ns)                                                    \
                        for (unsigned long i = 0, x = 1; i < 5000; i++)                            \
                                __asm__ volatile("" : "=r"(x) : "0"(x * x + (constant)));          \
        }
PART(part_a, 1)
PART(part_b, 2)
PART(part_c, 3)
PART(part_d, 4)

int main(int argc, char **argv)
{
        static void (*const parts[PARTS])(uint64_t) = {part_a, part_b, part_c, part_d};
        static const uint64_t percents[PARTS] = {50, 30, 15, 5};
        uint64_t used_ns[PARTS] = {0};
        uint64_t start_ns = clock_now_ns();
        unsigned seed = 1;

        (void)argv;
        for (uint64_t end_ns = start_ns; end_ns < start_ns + RUN_NS;) {
                uint64_t cycle_ns =
                        argc > 1 ? CYCLE_NS : CYCLE_NS / 2 + (uint64_t)rand_r(&seed) % CYCLE_NS;

                for (int i = 0; i < PARTS; i++) {
                        uint64_t before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);

                        end_ns += cycle_ns * percents[i] / 100;
                        parts[i](end_ns);
                        used_ns[i] += clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
                }
        }
        for (int i = 0; i < PARTS; i++)
                printf("part_%c %llu\n", 'a' + i, (unsigned long long)used_ns[i]);
        return 0;
}
