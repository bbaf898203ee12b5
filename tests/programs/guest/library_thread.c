/* Works for 100 ms, and for 300 ms on a thread that the C library starts for itself. */
#include <semaphore.h>
#include <signal.h>

#include "work.h"

WORKER(in_main)
WORKER(in_callback)

static sem_t done;

static void call_back(union sigval unused)
{
        (void)unused;
        in_callback(300);
        sem_post(&done);
}

int main(void)
{
        struct sigevent notice = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = call_back};
        timer_t timer;

        sem_init(&done, 0, 0);
        in_main(100);
        CHECK(timer_create(CLOCK_MONOTONIC, &notice, &timer) == 0);
        CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL) == 0);
        while (sem_wait(&done) != 0)
                continue;
        return 0;
}
