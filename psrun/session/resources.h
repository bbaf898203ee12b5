/* Memory, faults and load, for --resource. */
#ifndef PSRUN_SESSION_RESOURCES_H
#define PSRUN_SESSION_RESOURCES_H

#include <sys/resource.h>

#include "psrun/proc/tasks.h"

/* All zeroes is the start. */
struct resource_poll {
        struct resources usage;
        uint64_t load_readings;
        bool has_restarted;
        uint64_t earlier_minor_faults, earlier_major_faults;
};

/* Takes in what the processes use now, all together. */
void resources_poll(struct resource_poll *resources, const struct task_stat *processes);
/* Leaves out all that has been taken in so far. */
void resources_restart(struct resource_poll *resources);
/* Takes in the kernel's closing figures, which also hold what happened between polls. */
void resources_close(struct resource_poll *resources, const struct rusage *final);

#endif
