/* A library that works in its constructor and on threads of its own. PREFIX begins its functions'
 * names. With -DOWN_MALLOC it also has an allocator, which needs its constructor. */
#include <pthread.h>
#include <signal.h>

#include "work.h"

#define JOIN(a, b) a##b
#define NAMED(prefix, name) JOIN(prefix, name)
#define IN_CONSTRUCTOR NAMED(PREFIX, _constructor)
#define IN_THREAD NAMED(PREFIX, _thread)

WORKER(IN_CONSTRUCTOR)
WORKER(IN_THREAD)

static pthread_key_t key;

static void *run(void *unused)
{
        sigset_t all;

        CHECK(!pthread_getspecific(key));
        IN_THREAD(40);
        sigfillset(&all);
        CHECK(pthread_sigmask(SIG_BLOCK, &all, NULL) == 0);
        return unused;
}

#ifdef OWN_MALLOC
void *__libc_malloc(size_t size);
static void *(*real_malloc)(size_t size);

void *malloc(size_t size)
{
        return real_malloc(size);
}
#endif

__attribute__((constructor)) static void set_up(void)
{
#ifdef OWN_MALLOC
        real_malloc = __libc_malloc;
#endif
        IN_CONSTRUCTOR(40);
        CHECK(pthread_key_create(&key, NULL) == 0);
}

/* A new key has no value, though another C library may have given the number to another key. */
void NAMED(PREFIX, _enter)(void)
{
        pthread_t thread;

        CHECK(!pthread_getspecific(key));
        CHECK(pthread_create(&thread, NULL, run, NULL) == 0 && pthread_join(thread, NULL) == 0);
}
