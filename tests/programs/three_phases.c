/* Three phases of MS milliseconds each, with known mixes of the same three functions. It prints the
 * wall clock at the start of each phase, and at the end. The second phase also takes 64 MB, and the
 * third writes 4 MB in 1,024 calls. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "burn.h"

#define NOT_INLINED __attribute__((noinline)) static void
#define ROUND_MS 20
#define HELD_BYTES (64 << 20)

char *held;

NOT_INLINED red(int ms)
{
        BURN(ms);
}

NOT_INLINED green(int ms)
{
        BURN(ms);
}

NOT_INLINED blue(int ms)
{
        BURN(ms);
}

NOT_INLINED setup(int rounds)
{
        while (rounds-- > 0) {
                red(16);
                green(4);
        }
}

NOT_INLINED solve(int rounds)
{
        held = memset(malloc(HELD_BYTES), 1, HELD_BYTES);
        while (rounds-- > 0) {
                green(14);
                blue(6);
        }
}

NOT_INLINED output(int rounds)
{
        int fd = open("/dev/null", O_WRONLY);

        for (int round = 0; round < rounds; round++) {
                for (int i = 0; round == rounds / 2 && i < 1024; i++)
                        if (write(fd, held, 4096) < 0)
                                exit(1);
                blue(10);
                red(10);
        }
}

int main(int argc, char **argv)
{
        void (*const phases[])(int) = {setup, solve, output};

        for (int i = 0; argc == 2 && i <= 3; i++) {
                printf("%.6f\n", (double)clock_ns(CLOCK_REALTIME) / 1e9);
                if (i < 3)
                        phases[i](atoi(argv[1]) / ROUND_MS);
        }
        return argc != 2;
}
