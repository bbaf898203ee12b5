/* On one CPU, works 300 times for 0.5 ms alone, and as often between short threads and between
 * short processes. */
#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

WORKER(alone)
WORKER(between_threads)
WORKER(between_processes)

static void *do_nothing(void *unused)
{
        return unused;
}

static void start_thread(void)
{
        pthread_t thread;

        CHECK(pthread_create(&thread, NULL, do_nothing, NULL) == 0);
        CHECK(pthread_join(thread, NULL) == 0);
}

int main(void)
{
        enum { TURNS = 300 };
        cpu_set_t cpus = {0};

        CPU_SET(sched_getcpu(), &cpus);
        CHECK(sched_setaffinity(0, sizeof(cpus), &cpus) == 0);
        for (int i = 0; i < 10; i++)
                start_thread();
        for (int i = 0; i < TURNS; i++)
                alone(0.5);
        for (int i = 0; i < TURNS; i++) {
                between_threads(0.5);
                start_thread();
        }
        for (int i = 0; i < TURNS; i++) {
                between_processes(0.5);
                if (fork() == 0)
                        _exit(0);
                CHECK(wait(NULL) > 0);
        }
        return 0;
}
