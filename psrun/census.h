/* What the kernel says of the measured threads: their CPU times, their affinities, and whether
 * they get in each other's way. */
#ifndef PSRUN_CENSUS_H
#define PSRUN_CENSUS_H

#include "psprof/table.h"
#include "psrun/record/proc_tasks.h"
#include "psrun/record/recorder.h"

struct census {
        struct table earlier; /* what threads and processes had used before psrun attached */
        unsigned polls;
        unsigned crowded_polls;
        struct cpu_time attached_cpu;
};

void census_init(struct census *census);
void census_deinit(struct census *census);

/* Gives the recorder the usage of each thread that it knows to be alive. With attaching, what has
 * been used so far is taken as the zero. machine_cpus is how many CPUs the machine has. */
void census_poll(struct census *census, struct recorder *recorder, unsigned machine_cpus,
                 bool attaching);
/* Whether busy threads often had fewer CPUs than they needed, since this was last asked. */
bool census_take_crowding(struct census *census);

/* Appends the processes that the recorder knows to be alive, each once. */
void census_list_processes(const struct recorder *recorder, id_vec *pids);
/* What these processes have used in all, with the children that they waited for. */
struct task_stat census_sum(const id_vec *pids);
/* What the attached processes have used since psrun attached, as far as polls have seen. */
struct cpu_time census_attached_cpu(struct census *census, const struct recorder *recorder,
                                    bool attaching);

#endif
