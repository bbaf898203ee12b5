/* Memory, faults and load, for --resource. */
#ifndef PSRUN_RESOURCES_H
#define PSRUN_RESOURCES_H

#include <sys/resource.h>

#include "psrun/record/document.h"
#include "psrun/record/proc_tasks.h"

/* All zeroes is the start. */
struct resources {
        struct resource_usage usage;
        uint64_t load_readings;
};

/* Takes in what the processes use now, all together. */
void resources_poll(struct resources *resources, const struct task_stat *processes);
/* Takes in the kernel's closing figures, which also hold what happened between polls. */
void resources_close(struct resources *resources, const struct rusage *final);

#endif
