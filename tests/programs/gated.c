/* Works for 50 ms. With an argument it also spends 300 ms in the kernel, or aborts halfway. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "burn.h"

static char block[1 << 18];

int main(int argc, char **argv)
{
        const char *change = argc > 1 ? argv[1] : "";
        int zeroes = open("/dev/zero", O_RDONLY);

        BURN(25);
        if (strcmp(change, "abort") == 0)
                abort();
        BURN(25);
        if (strcmp(change, "kernel") == 0)
                REPEAT_FOR_CPU_MS(300)
                        for (int i = 0; i < 20; i++)
                                if (read(zeroes, block, sizeof(block)) < 0)
                                        return 1;
        return 0;
}
