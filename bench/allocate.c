/* allocate LARGEST ROUNDS: a tight loop of malloc and free, of 64 blocks from 16 bytes to LARGEST.
 * It prints the CPU time of the loop. */
#include <stdio.h>
#include <stdlib.h>

#include "psprof/clock.h"

#define BLOCKS 64

int main(int count, char **words)
{
        if (count != 3)
                return 2;

        size_t step = (strtoul(words[1], NULL, 10) - 16) / (BLOCKS - 1);
        unsigned long rounds = strtoul(words[2], NULL, 10);
        uint64_t start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        void *volatile blocks[BLOCKS];

        for (unsigned long round = 0; round < rounds; round++) {
                for (size_t i = 0; i < BLOCKS; i++)
                        blocks[i] = malloc(16 + i * step);
                for (size_t i = 0; i < BLOCKS; i++)
                        free(blocks[i]);
        }
        printf("ns a block %.3f\n", (double)(clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns) /
                                            (double)(rounds * BLOCKS));
        return 0;
}
