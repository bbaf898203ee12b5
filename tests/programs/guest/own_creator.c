/* A library with a pthread_create of its own, which says that it was called. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                   void *argument)
{
        __typeof__(pthread_create) *next = dlsym(RTLD_NEXT, "pthread_create");

        puts("own");
        return next(thread, attributes, routine, argument);
}
