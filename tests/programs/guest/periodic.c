/* periodic PERIOD_MS WORK_MS: works that long, and splits each period between two functions. */
#include "work.h"

#define SPINNER(name)                                                                              \
        __attribute__((noinline)) void name(void)                                                  \
        {                                                                                          \
                for (int i = 0; i < 5000; i++)                                                     \
                        __asm__ volatile("" : : "r"(__LINE__));                                    \
        }

SPINNER(first_half)
SPINNER(second_half)

int main(int argc, char **argv)
{
        CHECK(argc == 3);
        double period_ms = strtod(argv[1], NULL);
        double work_ms = strtod(argv[2], NULL);

        for (long i = 0; i % 256 || thread_cpu_ms() < work_ms; i++)
                ((long)(2 * now_ms() / period_ms) % 2 ? second_half : first_half)();
        return 0;
}
