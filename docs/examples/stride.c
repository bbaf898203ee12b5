/* Sums one number from each 4 KB page of 80 MB.
 * With the argument "huge", it asks for huge pages. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define BYTES ((size_t)80 << 20)
#define HUGE_PAGE_BYTES ((size_t)2 << 20)
#define STEP ((4096 + 64) / sizeof(int))
#define PASSES 10000

__attribute__((noinline)) long sum_column(const int *table, size_t count)
{
        long sum = 0;

        for (size_t i = 0; i < count; i += STEP)
                sum += table[i];
        return sum;
}

int main(int argc, char **argv)
{
        int *table = aligned_alloc(HUGE_PAGE_BYTES, BYTES);
        int huge = argc > 1 && strcmp(argv[1], "huge") == 0;
        long total = 0;

        if (!table || madvise(table, BYTES, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE) != 0) {
                perror("stride");
                return 1;
        }
        memset(table, 1, BYTES);
        for (int pass = 0; pass < PASSES; pass++) {
                table[0] = pass;
                total += sum_column(table, BYTES / sizeof(int));
        }
        printf("%ld\n", total);
        free(table);
        return 0;
}
