/* ruleless MS: runs each of kernels.S for that long under drive. With 0, it stops itself for a
 * tracer, and runs each once. With "final", it runs the kernel that never returns. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../burn.h"

typedef void kernel(long count);
kernel bare, pushing, buffered, realigned, sized, continued, switching, misdescribed;
void final(long count, void (*end)(void));

/* Its frame is found through the frame pointer, which the kernels must give back. */
__attribute__((noinline)) void drive(kernel *run, int ms)
{
        char room[ms + 1];

        __asm__ volatile("" ::"r"(room) : "memory");
        run(2);
        REPEAT_FOR_CPU_MS(ms)
                run(200000);
}

static void end(void)
{
        _exit(0);
}

int main(int count, char **words)
{
        kernel *const kernels[] = {bare,  pushing,   buffered,  realigned,
                                   sized, continued, switching, misdescribed};

        if (count != 2)
                return 2;
        if (strcmp(words[1], "final") == 0)
                final(100000000, end);

        int ms = atoi(words[1]);

        if (ms == 0)
                raise(SIGSTOP);
        for (size_t i = 0; i < sizeof(kernels) / sizeof(*kernels); i++)
                drive(kernels[i], ms);
        _exit(0);
}
