/* Touches as many fresh pages as its argument says, all on one line. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

__attribute__((noinline)) static void touch(volatile char *memory, size_t size, size_t page)
{
        for (size_t at = 0; at < size; at += page)
                memory[at] = 1; /* the faults */
}

int main(int argc, char **argv)
{
        size_t page = (size_t)getpagesize();
        size_t size = page * (argc > 1 ? strtoul(argv[1], NULL, 10) : 1);
        char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

        if (memory == MAP_FAILED)
                return 1;
        madvise(memory, size, MADV_NOHUGEPAGE);
        touch(memory, size, page);
        return 0;
}
