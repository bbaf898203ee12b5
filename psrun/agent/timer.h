/* A timer on the calling thread's CPU time. All of this is safe in a signal handler. */
#ifndef PSRUN_AGENT_TIMER_H
#define PSRUN_AGENT_TIMER_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

struct cpu_timer {
        bool exists;
        int id;
};

/* chance is a random number, which places the first sample within the first period. */
bool cpu_timer_start(struct cpu_timer *timer, uint64_t chance);
void cpu_timer_stop(struct cpu_timer *timer);

/* The periods that a signal stands for, or 0 if it isn't from such a timer. */
uint32_t cpu_timer_weight(const siginfo_t *info);

#endif
