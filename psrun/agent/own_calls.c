/* The agent's private versions of functions that programs replace, as libfaketime does. A
 * replacement may lie, or take a lock that the interrupted thread holds. */
#include "psrun/agent/own_calls.h"

#include "psrun/agent/dynamic.h"
#include "psrun/agent/kernel.h"

/* It reads the clocks without a system call. */
static __typeof__(clock_gettime) *libc_clock_gettime;

static void find_clock(void *unused)
{
        (void)unused;
        libc_clock_gettime = dynamic_find_in_c_library("clock_gettime");
}

void own_calls_start(void)
{
        dynamic_hold_lists(find_clock, NULL);
}

__asm__(".hidden clock_gettime, getpid");

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
        return libc_clock_gettime ? libc_clock_gettime(clock_id, tp)
                                  : (int)kernel_call(SYS_clock_gettime, clock_id, tp);
}

pid_t getpid(void)
{
        return (pid_t)kernel_call(SYS_getpid);
}
