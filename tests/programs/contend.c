/* contend INSIDE OUTSIDE ROUNDS: two threads each work INSIDE microseconds under one mutex, and
 * then OUTSIDE microseconds without it. */
#include <pthread.h>
#include <stdlib.h>

#include "burn.h"

static pthread_mutex_t ledger = PTHREAD_MUTEX_INITIALIZER;
static long inside_us, outside_us, rounds;

#define SPIN(us)                                                                                   \
        REPEAT_FOR((us)*1000, CLOCK_MONOTONIC)                                                     \
                for (volatile int i = 0; i < 2000; i++)

static __attribute__((noinline)) void guilty(void)
{
        SPIN(inside_us);
}

static __attribute__((noinline)) void innocent(void)
{
        SPIN(outside_us);
}

static void *work(void *unused)
{
        for (long round = 0; round < rounds; round++) {
                pthread_mutex_lock(&ledger);
                guilty();
                pthread_mutex_unlock(&ledger);
                innocent();
        }
        return unused;
}

int main(__attribute__((unused)) int count, char **words)
{
        pthread_t thread;

        inside_us = atol(words[1]);
        outside_us = atol(words[2]);
        rounds = atol(words[3]);
        if (pthread_create(&thread, NULL, work, NULL))
                return 1;
        work(NULL);
        return pthread_join(thread, NULL);
}
