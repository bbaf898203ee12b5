/* many_threads HOW COUNT MS: that many threads work that long each, on the smallest stacks, either
 * "together" or "in-turn". The main thread then works as long as all of them did. */
#include <limits.h>
#include <pthread.h>
#include <string.h>

#include "work.h"

WORKER(in_many)
WORKER(in_main)

static pthread_barrier_t all_alive;
static double each_ms;
static _Atomic long total_us;

static void *run(void *unused)
{
        pthread_barrier_wait(&all_alive);
        double start_ms = thread_cpu_ms();

        in_many(each_ms);
        total_us += (long)(1000 * (thread_cpu_ms() - start_ms));
        return unused;
}

int main(int argc, char **argv)
{
        CHECK(argc == 4);
        long count = strtol(argv[2], NULL, 10);
        long batch = strcmp(argv[1], "together") == 0 ? count : 1;
        pthread_t *threads = calloc(batch, sizeof(*threads));
        pthread_attr_t small;

        each_ms = strtod(argv[3], NULL);
        pthread_attr_init(&small);
        pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN + (16 << 10));
        pthread_barrier_init(&all_alive, NULL, batch);
        for (long done = 0; done < count; done += batch) {
                for (long i = 0; i < batch; i++)
                        CHECK(pthread_create(&threads[i], &small, run, NULL) == 0);
                for (long i = 0; i < batch; i++)
                        pthread_join(threads[i], NULL);
        }
        in_main((double)total_us / 1000);
        return 0;
}
