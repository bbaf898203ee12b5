/* Computes for 100 ms and sleeps for 300, while a second thread waits to read. With an argument,
 * two threads instead share one CPU. Prints how long it slept, and fails
 * if a wait is interrupted. */
#include <alloca.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "burn.h"

static int channel[2];

static void *compute(void *unused)
{
        BURN(100);
        return unused;
}

static int doze(size_t room)
{
        *(volatile char *)alloca(room) = 0;
        return nanosleep(&(struct timespec){0, 150000000}, NULL);
}

static int rest(void)
{
        return doze(1) | doze(100000);
}

static void *listen_for_end(void *unused)
{
        char byte;

        return read(channel[0], &byte, 1) == 0 ? unused : channel;
}

static int share_one_cpu(void)
{
        cpu_set_t one;
        pthread_t thread;

        CPU_ZERO(&one);
        CPU_SET(sched_getcpu(), &one);
        if (sched_setaffinity(0, sizeof(one), &one) || pthread_create(&thread, NULL, compute, NULL))
                return 1;
        compute(NULL);
        return pthread_join(thread, NULL);
}

int main(int count, __attribute__((unused)) char **words)
{
        pthread_t thread;
        void *failure;

        if (count > 1)
                return share_one_cpu();
        if (pipe(channel) || pthread_create(&thread, NULL, listen_for_end, NULL))
                return 1;
        compute(NULL);

        double began_ms = now_ms();

        if (rest() != 0)
                return 1;
        printf("%f\n", now_ms() - began_ms);
        close(channel[1]);
        return pthread_join(thread, &failure) || failure;
}
