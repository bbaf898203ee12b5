/* Works at the end of stacks that are hard to unwind. Each argument names one. */
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "burn.h"

#define KEEP_FRAME __asm__ volatile("" ::: "memory")
#define FRAME __attribute__((noinline))

FRAME void work(void)
{
        BURN(60);
}

FRAME void descend(int levels)
{
        volatile char room[48];

        room[0] = 0;
        if (levels > 1)
                descend(levels - 1);
        else
                work();
        (void)room[0];
}

FRAME void handler(int number)
{
        (void)number;
        work();
        KEEP_FRAME;
}

FRAME int compare(const void *a, const void *b)
{
        work();
        return a < b;
}

FRAME void *thread_main(void *unused)
{
        work();
        KEEP_FRAME;
        return unused;
}

/* Its rules are DWARF expressions. */
FRAME void realigned(size_t size)
{
        _Alignas(64) char aligned[64];

        __asm__ volatile("" ::"r"(aligned), "r"(alloca(size)) : "memory");
        work();
        KEEP_FRAME;
}

/* Its time goes to the PLT, the C library and the vDSO. */
FRAME void read_clock(void)
{
        struct timespec now;

        REPEAT_FOR_CPU_MS(100) {
                for (int i = 0; i < 10000; i++)
                        clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
        }
}

int main(int count, char **words)
{
        char pair[2] = {0};
        pthread_t thread;

        signal(SIGUSR1, handler); /* NOLINT(bugprone-signal-handler): it is raised on purpose */
        for (int i = 1; i < count; i++) {
                if (strcmp(words[i], "signal") == 0)
                        raise(SIGUSR1);
                else if (strcmp(words[i], "callback") == 0)
                        qsort(pair, 2, 1, compare);
                else if (strcmp(words[i], "realigned") == 0)
                        realigned((size_t)count);
                else if (strcmp(words[i], "clock") == 0)
                        read_clock();
                else if (strcmp(words[i], "thread") != 0)
                        descend(atoi(words[i]));
                else if (pthread_create(&thread, NULL, thread_main, NULL) == 0)
                        pthread_join(thread, NULL);
        }
        return 0;
}
