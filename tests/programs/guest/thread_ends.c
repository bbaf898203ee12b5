/* Three threads work equally. One is cancelled, one exits, and one outlives the main thread. */
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include "work.h"

WORKER(cancelled)
WORKER(exiting)

static pthread_t main_thread;

static void *run_cancelled(void *unused)
{
        cancelled(100);
        for (;;)
                pause();
        return unused;
}

static void *run_exiting(void *result)
{
        pthread_setname_np(pthread_self(), "a<&\"\x01\xff");
        exiting(100);
        pthread_exit(result);
}

static void *run_last(void *library)
{
        pthread_join(main_thread, NULL);
        void (*enter)(double, void (*)(double)) = dlsym(dlopen(library, RTLD_NOW), "enter");

        enter(100, NULL);
        return NULL;
}

int main(int argc, char **argv)
{
        pthread_t threads[3];
        void *result;

        main_thread = pthread_self();
        pthread_create(&threads[0], NULL, run_cancelled, NULL);
        pthread_create(&threads[1], NULL, run_exiting, argv);
        pthread_cancel(threads[0]);
        CHECK(pthread_join(threads[0], &result) == 0 && result == PTHREAD_CANCELED);
        CHECK(pthread_join(threads[1], &result) == 0 && result == argv);
        pthread_create(&threads[2], NULL, run_last, argv[argc - 1]);
        pthread_exit(NULL);
}
