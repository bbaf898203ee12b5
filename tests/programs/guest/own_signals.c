/* Does to signals what its argument says, checks that it sees the outcome, and works. */
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

WORKER(work)

static volatile sig_atomic_t arrivals[NSIG];

static void count(int number)
{
        arrivals[number]++;
}

/* The signals that a profiler might take: SIGSTKFLT, and then the real-time ones. */
static int next_spare(int number)
{
        return number == SIGSTKFLT ? SIGRTMIN : number + 1;
}

static void *work_blocked(void *unused)
{
        sigset_t mask;

        work(60);
        pthread_sigmask(SIG_BLOCK, NULL, &mask);
        for (int number = SIGSTKFLT; number <= SIGRTMAX; number = next_spare(number))
                CHECK(sigismember(&mask, number));
        return unused;
}

static void block_all(void)
{
        sigset_t all;

        sigfillset(&all);
        sigprocmask(SIG_BLOCK, &all, NULL);
}

static void set_all(void (*handler)(int))
{
        struct sigaction action;

        for (int number = 1; number <= SIGRTMAX; number++)
                signal(number, handler);
        work(60);
        for (int number = SIGSTKFLT; number <= SIGRTMAX; number = next_spare(number))
                CHECK(sigaction(number, NULL, &action) == 0 && action.sa_handler == handler);
}

static void handle_each(void)
{
        set_all(count);
        for (int number = SIGSTKFLT; number <= SIGRTMAX; number = next_spare(number)) {
                raise(number);
                CHECK(arrivals[number] == 1);
        }
}

static void wait_for_each(int work_ms)
{
        sigset_t all;

        sigfillset(&all);
        for (int number = SIGSTKFLT; number <= SIGRTMAX; number = next_spare(number)) {
                siginfo_t info;

                sigqueue(getpid(), number, (union sigval){.sival_int = 7});
                work(work_ms);
                CHECK(sigwaitinfo(&all, &info) == number && info.si_value.sival_int == 7);
        }
}

static void wait_in_many_children(void)
{
        for (int i = 0; i < 400; i++) {
                int status;

                if (fork() == 0) {
                        block_all();
                        wait_for_each(0);
                        _exit(0);
                }
                CHECK(wait(&status) > 0 && status == 0);
        }
}

int main(int argc, char **argv)
{
        const char *mode = argc > 1 ? argv[1] : "";
        pthread_t thread;

        if (strcmp(mode, "sigprof") == 0) {
                signal(SIGPROF, count);
                setitimer(ITIMER_PROF, &(struct itimerval){{0, 5000}, {0, 5000}}, NULL);
                work(60);
                CHECK(arrivals[SIGPROF] > 0 && arrivals[SIGPROF] < 30);
        } else if (strcmp(mode, "block") == 0) {
                block_all();
                pthread_create(&thread, NULL, work_blocked, NULL);
                pthread_join(thread, NULL);
        } else if (strcmp(mode, "block-exec") == 0) {
                block_all();
                execl(argv[0], argv[0], "blocked", NULL);
        } else if (strcmp(mode, "blocked") == 0) {
                work_blocked(NULL);
        } else if (strcmp(mode, "handle") == 0) {
                handle_each();
        } else if (strcmp(mode, "wait") == 0) {
                block_all();
                work(60);
                wait_for_each(1);
        } else if (strcmp(mode, "wait-often") == 0) {
                wait_in_many_children();
        } else {
                set_all(strcmp(mode, "ignore") == 0 ? SIG_IGN : SIG_DFL);
        }
        return 0;
}
