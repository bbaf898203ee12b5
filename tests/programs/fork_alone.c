/* Preloaded: aborts at a fork beside a thread that has not been joined. Such a child may wait for
 * good on a lock that the thread held. Each fork adds a line to the file FORK_LOG. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static atomic_int started, joined;

int pthread_create(pthread_t *newthread, const pthread_attr_t *attr, void *(*start_routine)(void *),
                   void *arg)
{
        __typeof__(pthread_create) *real = dlsym(RTLD_NEXT, "pthread_create");

        started++;
        return real(newthread, attr, start_routine, arg);
}

int pthread_join(pthread_t th, void **thread_return)
{
        __typeof__(pthread_join) *real = dlsym(RTLD_NEXT, "pthread_join");
        int code = real(th, thread_return);

        joined++;
        return code;
}

pid_t fork(void)
{
        __typeof__(fork) *real = dlsym(RTLD_NEXT, "fork");
        FILE *log = fopen(getenv("FORK_LOG") ?: "/dev/null", "a");

        if (!log || started != joined)
                abort();
        fprintf(log, "after %d threads\n", started);
        fclose(log);
        return real();
}
