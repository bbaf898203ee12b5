/* Memory, faults and load, for --resource. */
#include "psrun/session/resources.h"

#include <stdlib.h>
#include <sys/param.h>

void resources_poll(struct resource_poll *resources, const struct task_stat *processes)
{
        struct resources *usage = &resources->usage;
        double load;

        usage->peak_resident_kb = MAX(usage->peak_resident_kb, processes->resident_kb);
        usage->peak_virtual_kb = MAX(usage->peak_virtual_kb, processes->virtual_kb);
        usage->minor_faults = MAX(usage->minor_faults, processes->minor_faults);
        usage->major_faults = MAX(usage->major_faults, processes->major_faults);
        if (getloadavg(&load, 1) == 1) {
                usage->mean_load += (load - usage->mean_load) / (double)++resources->load_readings;
                usage->peak_load = MAX(usage->peak_load, load);
        }
}

void resources_close(struct resource_poll *resources, const struct rusage *final)
{
        /* What was resident was mapped, so it is a lower bound for a peak that no poll met. */
        resources_poll(resources, &(struct task_stat){
                                          .resident_kb = (uint64_t) final->ru_maxrss,
                                          .virtual_kb = (uint64_t) final->ru_maxrss,
                                          .minor_faults = (uint64_t) final->ru_minflt,
                                          .major_faults = (uint64_t) final->ru_majflt,
                                  });
}
