/* What the kernel says of the measured threads: their CPU times, their affinities, and whether
 * they get in each other's way. */
#ifndef PSRUN_SESSION_THREAD_POLL_H
#define PSRUN_SESSION_THREAD_POLL_H

#include "psprof/table.h"
#include "psrun/proc/tasks.h"
#include "psrun/record/recorder.h"

struct thread_poll {
        struct table earlier; /* what threads and processes had used before psrun attached */
        unsigned polls;
        unsigned crowded_polls;
        struct cpu_time attached_cpu;
};

void thread_poll_init(struct thread_poll *polls);
void thread_poll_deinit(struct thread_poll *polls);

/* Gives the recorder the usage of each thread that it knows to be alive. With attaching, what has
 * been used so far is taken as the zero. machine_cpus is how many CPUs the machine has. */
void thread_poll_run(struct thread_poll *polls, struct recorder *recorder, unsigned machine_cpus,
                     bool attaching);
/* Whether busy threads often had fewer CPUs than they needed, since this was last asked. */
bool thread_poll_take_crowding(struct thread_poll *polls);

/* Appends the processes that the recorder knows to be alive, each once. */
void thread_poll_list_processes(const struct recorder *recorder, id_vec *pids);
/* What these processes have used in all, with the children that they waited for. */
struct task_stat thread_poll_sum(const id_vec *pids);
/* What the attached processes have used since psrun attached, as far as polls have seen. */
struct cpu_time thread_poll_attached_cpu(struct thread_poll *polls, const struct recorder *recorder,
                                         bool attaching);

#endif
