/* A timer on the calling thread's CPU time. All of this is safe in a signal handler. */
#ifndef PSRUN_AGENT_TIMER_H
#define PSRUN_AGENT_TIMER_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

struct cpu_timer {
        bool exists;
        int id;
        uint32_t slot;
        bool has_fired;
        uint64_t weighed_ns; /* the CPU time that its signals have stood for so far */
};

/* slot is the thread's in the channel. chance is a random number, which places the first sample
 * within the first period. */
bool cpu_timer_start(struct cpu_timer *timer, uint32_t slot, uint64_t chance);
void cpu_timer_stop(struct cpu_timer *timer);
/* Disarms the timers of all threads, for good. */
void cpu_timer_disarm_all(void);
/* In a forked child, which has no timers. */
void cpu_timer_forget_all(void);

/* Whether a signal is from such a timer. */
bool cpu_timer_sent(const siginfo_t *info);
/* The periods that the signal stands for, which may be none. */
uint32_t cpu_timer_weigh(struct cpu_timer *timer, const siginfo_t *info);

#endif
