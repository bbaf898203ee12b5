/* Works in a function that never returns, so that its instructions do not show its frame. */
#include <unistd.h>

__attribute__((noinline)) void work_and_exit(void)
{
        for (volatile long i = 0; i < 100000000; i++)
                ;
        _exit(0);
}

int main(void)
{
        work_and_exit();
}
