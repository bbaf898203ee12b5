/* The CPUs on which anything can run. */
#include "psrun/source/perf/cpus.h"

#include <sched.h>
#include <stdlib.h>

#include "psprof/file.h"

/* The most that the kernel can be configured for. */
#define CPUS_MAX 8192

typedef cpu_set_t cpu_mask[CPUS_MAX / CPU_SETSIZE];

static void add_ranges(const char *list, cpu_mask mask)
{
        for (char *end;; list = end + 1) {
                unsigned long first = strtoul(list, &end, 10);
                unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;

                for (unsigned long cpu = first; cpu <= last && cpu < CPUS_MAX; cpu++)
                        CPU_SET_S(cpu, sizeof(cpu_mask), mask);
                if (*end != ',')
                        return;
        }
}

void cpus_list_online(cpu_vec *cpus)
{
        AUTO_VEC text_buffer online = {0};
        struct error ignored;
        cpu_mask mask = {0};

        /* A container's /sys may be missing, or may number the CPUs that it was given from 0. */
        sched_getaffinity(0, sizeof(mask), mask);
        if (file_read("/sys/devices/system/cpu/online", 1 << 16, &online, &ignored))
                add_ranges(text_string(&online), mask);
        for (int cpu = 0; cpu < CPUS_MAX; cpu++)
                if (CPU_ISSET_S(cpu, sizeof(mask), mask))
                        *vec_push(cpus) = cpu;
}
