/* Sets of CPUs, as hwloc's bitmaps. */
#include "psrun/proc/cpus.h"

#include <hwloc.h>
#include <sched.h>

#include "psprof/file.h"

/* The most that the kernel can be configured for. */
#define CPUS_MAX 8192

/* Adds the thread's CPUs to the set, and gives that. */
static hwloc_bitmap_t add_affinity(hwloc_bitmap_t set, int32_t tid)
{
        cpu_set_t mask[CPUS_MAX / CPU_SETSIZE] = {0};

        sched_getaffinity(tid, sizeof(mask), mask);
        for (int cpu = 0, left = CPU_COUNT_S(sizeof(mask), mask); left > 0; cpu++)
                if (CPU_ISSET_S(cpu, sizeof(mask), mask)) {
                        hwloc_bitmap_set(set, (unsigned)cpu);
                        left--;
                }
        return set;
}

void cpus_list_online(cpu_vec *cpus)
{
        hwloc_bitmap_t set = alloc_check(hwloc_bitmap_alloc());
        AUTO_VEC text_buffer online = {0};

        if (file_read("/sys/devices/system/cpu/online", 1 << 16, &online, ERROR_IGNORED) &&
            text_string(&online))
                hwloc_bitmap_list_sscanf(set, text_trim(online.items));
        /* A container's /sys may be missing, or may number the CPUs that it was given from 0. */
        add_affinity(set, 0);
        for (int cpu = -1; (cpu = hwloc_bitmap_next(set, cpu)) >= 0 && cpu < CPUS_MAX;)
                *vec_push(cpus) = cpu;
        hwloc_bitmap_free(set);
}

char *cpus_of_thread(int32_t tid, unsigned *count)
{
        hwloc_bitmap_t set = add_affinity(alloc_check(hwloc_bitmap_alloc()), tid);
        char *list = NULL;

        *count = (unsigned)hwloc_bitmap_weight(set);
        if (*count)
                hwloc_bitmap_list_asprintf(&list, set);
        hwloc_bitmap_free(set);
        return list;
}
