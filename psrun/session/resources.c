/* Memory, faults and load, for --resource. */
#include "psrun/session/resources.h"

#include <stdlib.h>
#include <sys/param.h>

#include "psprof/number.h"

void resources_poll(struct resource_poll *resources, const struct task_stat *processes)
{
        struct resources *usage = &resources->usage;
        double load;

        usage->peak_resident_kb = MAX(usage->peak_resident_kb, processes->resident_kb);
        usage->peak_virtual_kb = MAX(usage->peak_virtual_kb, processes->virtual_kb);
        usage->minor_faults =
                MAX(usage->minor_faults,
                    saturating_sub(processes->minor_faults, resources->earlier_minor_faults));
        usage->major_faults =
                MAX(usage->major_faults,
                    saturating_sub(processes->major_faults, resources->earlier_major_faults));
        if (getloadavg(&load, 1) == 1) {
                usage->mean_load += (load - usage->mean_load) / (double)++resources->load_readings;
                usage->peak_load = MAX(usage->peak_load, load);
        }
}

void resources_restart(struct resource_poll *resources)
{
        *resources =
                (struct resource_poll){.has_restarted = true,
                                       .earlier_minor_faults = resources->earlier_minor_faults +
                                                               resources->usage.minor_faults,
                                       .earlier_major_faults = resources->earlier_major_faults +
                                                               resources->usage.major_faults};
}

void resources_close(struct resource_poll *resources, const struct rusage *final)
{
        /* The kernel's peak is of the whole run, so a part takes it only for want of a poll. */
        uint64_t peak_kb = resources->has_restarted && resources->usage.peak_resident_kb
                                   ? 0
                                   : (uint64_t) final->ru_maxrss;

        /* What was resident was mapped, so it is a lower bound for a peak that no poll met. */
        resources_poll(resources, &(struct task_stat){
                                          .resident_kb = peak_kb,
                                          .virtual_kb = peak_kb,
                                          .minor_faults = (uint64_t) final->ru_minflt,
                                          .major_faults = (uint64_t) final->ru_majflt,
                                  });
}
