/* Prints its pid and waits for a line, touches as many pages as its argument says, and does the
 * first again. */
#include <sys/mman.h>
#include <unistd.h>

#include "work.h"

static void await_cue(void)
{
        printf("%d\n", (int)getpid());
        fflush(stdout);
        getchar();
}

int main(int argc, char **argv)
{
        size_t page = (size_t)getpagesize();
        char *memory = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

        await_cue();
        for (long left = strtol(argv[argc - 1], NULL, 10); left > 0; left--) {
                *(volatile char *)memory = 1;
                madvise(memory, page, MADV_DONTNEED);
        }
        await_cue();
        return 0;
}
