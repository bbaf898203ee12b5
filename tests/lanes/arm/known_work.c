/* known_work MILLIONS: runs that many million instructions, three quarters of them in heavy and the
 * rest in light. With "calls" after it, it makes system calls instead, and with "regions" it
 * measures heavy alone through libpshwpc. */
#include <pshwpc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Ten instructions a round. */
#define SPIN(rounds)                                                                               \
        __asm__ volatile("1: .rept 8\n nop\n .endr\n subs %0, %0, 1\n b.ne 1b"                     \
                         : "+r"(rounds)::"c"                                                       \
                                         "c")

__attribute__((noinline)) static void heavy(long rounds)
{
        SPIN(rounds);
}

__attribute__((noinline)) static void light(long rounds)
{
        SPIN(rounds);
        __asm__ volatile("nop");
}

__attribute__((noinline)) static void outer(long rounds)
{
        heavy(rounds);
        __asm__ volatile("");
}

int main(int argc, char **argv)
{
        long quarter = argc > 1 ? strtol(argv[1], NULL, 10) * 25000 : 1;
        const char *mode = argc > 2 ? argv[2] : "";
        int failures = 0;

        if (strcmp(mode, "calls") == 0) {
                for (long i = 0; i < quarter; i++)
                        failures += getppid() == 0;
                return failures;
        }
        if (strcmp(mode, "regions") == 0)
                failures += ps_hwpc_init() || ps_hwpc_start();
        outer(3 * quarter);
        if (strcmp(mode, "regions") == 0)
                failures += ps_hwpc_stop("region") != 0;
        light(quarter);
        return failures;
}
