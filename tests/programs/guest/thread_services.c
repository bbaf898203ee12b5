/* Uses what the C library does across threads, and a second libpthread would break:
 *   tls PLUGIN  a thread that is older than a library sees its thread-local data
 *   setuid      every thread takes part in seteuid
 *   cancel      a blocked thread is cancelled */
#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "work.h"

WORKER(work)

static pthread_barrier_t in_step;
static int (*read_value)(void);

static void *read_later(void *unused)
{
        pthread_barrier_wait(&in_step);
        pthread_barrier_wait(&in_step);
        CHECK(read_value() == 42);
        return unused;
}

static void *block(void *unused)
{
        pthread_barrier_wait(&in_step);
        for (;;)
                pause();
        return unused;
}

int main(int argc, char **argv)
{
        CHECK(argc >= 2);
        pthread_t thread;
        void *result;

        pthread_barrier_init(&in_step, NULL, 2);
        CHECK(pthread_create(&thread, NULL, argc > 2 ? read_later : block, NULL) == 0);
        pthread_barrier_wait(&in_step);
        work(30);
        if (strcmp(argv[1], "tls") == 0) {
                read_value = dlsym(dlopen(argv[2], RTLD_NOW), "read_value");
                CHECK(read_value);
                pthread_barrier_wait(&in_step);
                pthread_join(thread, NULL);
        } else if (strcmp(argv[1], "setuid") == 0) {
                CHECK(seteuid(geteuid()) == 0);
        } else {
                pthread_cancel(thread);
                CHECK(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
        }
        work(30);
        return 0;
}
