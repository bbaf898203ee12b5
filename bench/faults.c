/* Takes as many page faults as its argument says, in little memory and from four functions. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGES 256
#define TOUCHER(name)                                                                              \
        __attribute__((noinline)) static void name(volatile char *byte)                            \
        {                                                                                          \
                *byte = __LINE__;                                                                  \
        }

TOUCHER(part_a)
TOUCHER(part_b)
TOUCHER(part_c)
TOUCHER(part_d)

int main(int argc, char **argv)
{
        void (*const parts[])(volatile char *) = {part_a, part_b, part_c, part_d};
        size_t page = (size_t)getpagesize();
        char *memory = mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                            -1, 0);

        if (argc != 2 || memory == MAP_FAILED)
                return 1;
        for (long fault = 0, count = atol(argv[1]); fault < count; fault++) {
                if (fault % PAGES == 0)
                        madvise(memory, PAGES * page, MADV_DONTNEED);
                parts[fault % 4](memory + fault % PAGES * page);
        }
        return 0;
}
