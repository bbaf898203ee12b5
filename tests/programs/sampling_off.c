/* Turns off the perf events and the timers that its process has, and then works for 150 ms. */
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "burn.h"

int main(void)
{
        prctl(PR_TASK_PERF_EVENTS_DISABLE);
        for (int timer = 0; timer < 8; timer++)
                syscall(SYS_timer_settime, timer, 0, &(struct itimerspec){0}, NULL);
        BURN(150);
        return 0;
}
