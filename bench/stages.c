/* A fixed amount of work in three functions, which have 50, 30 and 20% of it. The arguments are the
 * percentages of their usual work that all of them do, and that the first does beyond that. */
#include <stdlib.h>

#define TURNS 200
#define TURN_STEPS 20000

/* The bodies differ, or the compiler would fold them into one. */
#define STAGE(name, constant)                                                                      \
        __attribute__((noinline)) static void name(long steps)                                     \
        {                                                                                          \
                for (unsigned long x = 1; steps > 0; steps--)                                      \
                        __asm__ volatile("" : "=r"(x) : "0"(x * x + (constant)));                  \
        }
STAGE(parse, 1)
STAGE(evaluate, 2)
STAGE(emit, 3)

int main(int argc, char **argv)
{
        long all = argc > 1 ? strtol(argv[1], NULL, 10) : 100;
        long first = argc > 2 ? strtol(argv[2], NULL, 10) : 100;

        for (int turn = 0; turn < TURNS; turn++) {
                parse(TURN_STEPS * all * first / 100 * 50 / 100);
                evaluate(TURN_STEPS * all * 30 / 100);
                emit(TURN_STEPS * all * 20 / 100);
        }
        return 0;
}
