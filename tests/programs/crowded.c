/* Runs three busy threads on one CPU, and prints that CPU's number. With an argument, their
 * affinity stays as it was. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>

#include "burn.h"

static void *work(void *unused)
{
        BURN(120);
        return unused;
}

int main(int argc, __attribute__((unused)) char **argv)
{
        pthread_t threads[3];
        cpu_set_t one;
        int cpu = sched_getcpu();

        CPU_ZERO(&one);
        CPU_SET(cpu, &one);
        if (argc == 1 && sched_setaffinity(0, sizeof(one), &one) != 0)
                return 1;
        for (int i = 0; i < 3; i++)
                pthread_create(&threads[i], NULL, work, NULL);
        for (int i = 0; i < 3; i++)
                pthread_join(threads[i], NULL);
        printf("%d\n", cpu);
        return 0;
}
