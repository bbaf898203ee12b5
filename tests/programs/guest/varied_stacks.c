/* Works in ever new call stacks, so that psrun needs ever more memory, until its input ends. */
#include <poll.h>
#include <unistd.h>

#include "work.h"

WORKER(work)

__attribute__((noinline)) static int descend(int depth)
{
        if (depth == 0) {
                work(0.2);
                return 0;
        }
        /* NOLINTNEXTLINE(bugprone-branch-clone): two call sites */
        return random() & 1 ? descend(depth - 1) + 1 : descend(depth - 1) * 3;
}

int main(void)
{
        printf("%d\n", (int)getpid());
        fflush(stdout);
        while (poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 0) == 0)
                descend(500);
        return 7;
}
