/* address_space COUNT: prints its address space in KB, with that many threads on small stacks. */
#include <limits.h>
#include <pthread.h>
#include <unistd.h>

#include "work.h"

WORKER(work)

static pthread_barrier_t all_have_worked;
static double work_ms;

static void *run(void *unused)
{
        work(work_ms);
        pthread_barrier_wait(&all_have_worked);
        pause();
        return unused;
}

int main(int argc, char **argv)
{
        CHECK(argc == 2);
        unsigned count = (unsigned)strtoul(argv[1], NULL, 10);
        pthread_attr_t small;
        pthread_t thread;
        char line[100];

        work_ms = count < 100 ? 2 : 0.2;
        pthread_attr_init(&small);
        pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN + (48 << 10));
        pthread_barrier_init(&all_have_worked, NULL, count + 1);
        for (unsigned i = 0; i < count; i++)
                CHECK(pthread_create(&thread, &small, run, NULL) == 0);
        pthread_barrier_wait(&all_have_worked);

        FILE *sizes = fopen("/proc/self/statm", "r");

        CHECK(sizes && fgets(line, sizeof(line), sizes));
        printf("%ld\n", strtol(line, NULL, 10) * (getpagesize() / 1024));
        return 0;
}
