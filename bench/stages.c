/* stages ALL FIRST [SPEED] works in three functions, which have 50, 30 and 20% of the work. All do
 * ALL percent of their usual work, and the first FIRST percent of that. With SPEED, the work is
 * paced by the CPU clock to take SPEED times 0.5 s, however busy the machine is. */
#include <stdbool.h>
#include <stdlib.h>

#include "psprof/clock.h"

#define TURNS 200
#define TURN_PIECES 100
#define PIECE_STEPS 20000
#define PACED_PIECE_NS 25000

static double speed, due_pieces, done_pieces;

static bool has_work(void)
{
        if (speed > 0)
                done_pieces =
                        (double)clock_read_ns(CLOCK_THREAD_CPUTIME_ID) / PACED_PIECE_NS / speed;
        return done_pieces < due_pieces;
}

/* The bodies differ, or the compiler would fold them into one. */
#define STAGE(name, constant)                                                                      \
        __attribute__((noinline)) static void name(double share)                                   \
        {                                                                                          \
                for (due_pieces += share * TURN_PIECES; has_work(); done_pieces++)                 \
                        for (unsigned long i = 0, x = 1; i < PIECE_STEPS; i++)                     \
                                __asm__ volatile("" : "=r"(x) : "0"(x * x + (constant)));          \
        }
STAGE(parse, 1)
STAGE(evaluate, 2)
STAGE(emit, 3)

int main(int argc, char **argv)
{
        if (argc < 3)
                return 2;

        double all = strtod(argv[1], NULL) / 100, first = strtod(argv[2], NULL) / 100;

        speed = argc > 3 ? strtod(argv[3], NULL) : 0;
        for (int turn = 0; turn < TURNS; turn++) {
                parse(0.5 * all * first);
                evaluate(0.3 * all);
                emit(0.2 * all);
        }
        return 0;
}
