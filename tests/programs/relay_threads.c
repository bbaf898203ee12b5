/* relay_threads WAITERS RELAYS PAGES prints its pid and waits for a line. Meanwhile WAITERS threads
 * sleep, and in each of RELAYS chains every thread starts its successor and ends. After the line,
 * each waiter and the last thread of each chain touches PAGES fresh pages. */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static size_t pages;
static atomic_bool released;
static sem_t go, done;

__attribute__((noinline)) static void touch(volatile char *memory, size_t size, size_t page)
{
        for (size_t at = 0; at < size; at += page)
                memory[at] = 1; /* the faults */
}

static void *finish(void)
{
        size_t page = (size_t)getpagesize();
        char *memory = mmap(NULL, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                            -1, 0);

        if (memory == MAP_FAILED)
                exit(1);
        madvise(memory, pages * page, MADV_NOHUGEPAGE);
        touch(memory, pages * page, page);
        sem_post(&done);
        return NULL;
}

static void start(void *(*body)(void *))
{
        pthread_t thread;

        if (pthread_create(&thread, NULL, body, NULL) != 0)
                exit(1);
        pthread_detach(thread);
}

static void *waiter(__attribute__((unused)) void *unused)
{
        sem_wait(&go);
        return finish();
}

static void *relay(__attribute__((unused)) void *unused)
{
        if (released)
                return finish();
        usleep(3000);
        start(relay);
        return NULL;
}

int main(int argc, char **argv)
{
        if (argc != 4)
                return 2;

        long waiters = strtol(argv[1], NULL, 10);
        long relays = strtol(argv[2], NULL, 10);

        pages = strtoul(argv[3], NULL, 10);
        sem_init(&go, 0, 0);
        sem_init(&done, 0, 0);
        for (long i = 0; i < waiters + relays; i++)
                start(i < waiters ? waiter : relay);
        printf("%d\n", (int)getpid());
        fflush(stdout);
        getchar();
        released = 1;
        for (long i = 0; i < waiters; i++)
                sem_post(&go);
        for (long i = 0; i < waiters + relays; i++)
                sem_wait(&done);
        return 0;
}
