/* A thread's time in the kernel, which the CPU clock's source leaves out of domain user. */
#ifndef PSRUN_SOURCE_WALL_KERNEL_TIME_H
#define PSRUN_SOURCE_WALL_KERNEL_TIME_H

#include "psrun/proc/thread_state.h"

/* The user samples before one at a system call, whose gaps that call may account for. */
#define GAPS_KEPT 24

struct kernel_time {
        int32_t pid;
        int32_t tid;
        uint64_t period_ns;
        uint64_t earlier_running_ns; /* when the account began */
        uint64_t running_samples;    /* since then */
        uint64_t system_ns;
        uint64_t counted_system_ns;
        uint64_t grown_running_ns; /* running_ns, when system_ns was last seen to grow */
        uint64_t given_ns;         /* when the sink last got time that has no place */
        /* For placing it at system calls: */
        uint64_t last_sample_ns;
        uint8_t gaps[GAPS_KEPT]; /* in periods */
        unsigned gap_count;
        bool follows_call;  /* the sample before those gaps was at one */
        uint64_t near_call; /* periods of gaps that are yet to be filled */
        /* For naming the rest: */
        struct transfers transfers;
        uint64_t reading_ns, writing_ns; /* what recent transfers could have taken */
        uint64_t settled_system_ns;
        uint64_t explained_system_ns; /* system_ns, when transfers last explained its growth */
        const char *explaining_call;
};

void kernel_time_begin(struct kernel_time *time, int32_t pid, int32_t tid, uint64_t period_ns,
                       uint64_t running_ns, uint64_t system_ns);
/* The periods of running_ns, the scheduler's figure, for which there is no sample yet. */
uint64_t kernel_time_missing(const struct kernel_time *time, uint64_t running_ns);
/* Those that are likely to be in the kernel, and not just on their way. */
uint64_t kernel_time_hidden(const struct kernel_time *time, uint64_t running_ns);

/* Takes each of the thread's running samples, just after the sink did. It may repeat it there. */
void kernel_time_observe(struct kernel_time *time, const struct record *record, uint64_t running_ns,
                         struct sink *sink);
/* Gives the sink what has found no place, as far as system_ns allows. Unless this is the last call,
 * it keeps back what may yet find one. */
void kernel_time_settle(struct kernel_time *time, uint64_t running_ns, bool is_last,
                        struct sink *sink);

#endif
