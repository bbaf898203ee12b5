/* Ways of using the heap, chosen by the first argument. */
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../burn.h"

#define STEP __attribute__((noinline)) static void
#define MB ((size_t)1 << 20)
#define THREADS 4

static void *volatile kept;
static char **arguments;

STEP hold(size_t count, size_t size)
{
        for (size_t i = 0; i < count; i++)
                kept = malloc(size); /* the held line */
}

STEP churn(size_t count, size_t size)
{
        for (size_t i = 0; i < count; i++)
                free(kept = malloc(size)); /* the churning line */
}

STEP work(void)
{
        BURN(60);
}

static void sized(void)
{
        hold(strtoul(arguments[2], NULL, 10), 4000);
        churn(strtoul(arguments[3], NULL, 10), 100);
}

static void many(void)
{
        hold(strtoul(arguments[2], NULL, 10), 8);
}

/* Each block is freed by whichever thread next takes its place, or by a destructor. */
static void *_Atomic shared[256];
static pthread_key_t key;

static void *exchange(void *unused)
{
        pthread_setspecific(key, malloc(777));
        for (size_t i = 0; i < 4000; i++)
                free(__atomic_exchange_n((void **)&shared[i % 256], malloc(100), __ATOMIC_SEQ_CST));
        return unused;
}

static void threads(void)
{
        pthread_t ids[THREADS];

        pthread_key_create(&key, free);
        for (size_t i = 0; i < THREADS; i++)
                pthread_create(&ids[i], NULL, exchange, NULL);
        /* A child may start while another thread is within the agent. */
        for (int i = 0; i < 5; i++) {
                if (fork() == 0) {
                        churn(10, 10);
                        _exit(0);
                }
                wait(NULL);
        }
        for (size_t i = 0; i < THREADS; i++)
                pthread_join(ids[i], NULL);
        for (size_t i = 1; i < 256; i++)
                free(shared[i]);
}

STEP in_parent(void)
{
        kept = malloc(3 * MB);
}

STEP in_child(void)
{
        free(kept);
        kept = malloc(2 * MB);
}

STEP before_exec(void)
{
        kept = malloc(9 * MB);
}

static void family(void)
{
        in_parent();
        if (fork() == 0) {
                in_child();
                _exit(0);
        }
        wait(NULL);
        if (fork() == 0) {
                before_exec();
                execl(arguments[0], arguments[0], "sized", "100", "0", NULL);
        }
        wait(NULL);
}

static void killed(void)
{
        churn(1, 80 * MB);
        hold(10, 5 * MB);
        raise(SIGKILL);
}

static void steady(void)
{
        struct timespec due;

        in_parent();
        clock_gettime(CLOCK_MONOTONIC, &due);
        for (int i = 0; i < 50; i++) {
                hold(1, MB);
                due.tv_sec += (due.tv_nsec += 10000000) / 1000000000;
                due.tv_nsec %= 1000000000;
                clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        }
}

static void busy(void)
{
        work();
        churn(5000000, 200);
}

static void unnoticed(void)
{
        feclearexcept(FE_ALL_EXCEPT);
        errno = EDOM;
        churn(100000, 1000);
        printf("%d %d %d\n", errno == EDOM, fetestexcept(FE_ALL_EXCEPT), dlerror() != NULL);
}

static void plugin(void)
{
        void *library = dlopen(arguments[2], RTLD_NOW | (arguments[3] ? RTLD_DEEPBIND : 0));

        ((void (*)(void))dlsym(library, "in_plugin"))();
}

/* Its parent is psrun. */
static void unread(void)
{
        kill(getppid(), SIGSTOP);
        churn(100000, 100);
        kill(getppid(), SIGCONT);
}

int main(int count, char **words)
{
        static const struct {
                const char *name;
                void (*run)(void);
        } uses[] = {{"sized", sized},   {"many", many},           {"threads", threads},
                    {"family", family}, {"killed", killed},       {"steady", steady},
                    {"busy", busy},     {"unnoticed", unnoticed}, {"plugin", plugin},
                    {"unread", unread}};

        arguments = words;
        for (size_t i = 0; count > 1 && i < sizeof(uses) / sizeof(uses[0]); i++)
                if (strcmp(words[1], uses[i].name) == 0) {
                        uses[i].run();
                        return 0;
                }
        return 2;
}
