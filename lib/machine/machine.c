/* The lifetime of an inventory. */
#include "psprof/machine.h"

#include <sched.h>
#include <unistd.h>

const char *cache_type_name(enum cache_type type)
{
        return type == CACHE_INSTRUCTION ? "instruction" : type == CACHE_DATA ? "data" : "unified";
}

void machine_copy(struct machine *copy, const struct machine *machine)
{
        *copy = *machine;
        vec_unshare(&copy->caches);
        vec_unshare(&copy->tlbs);
        vec_unshare(&copy->core_kinds);
        vec_unshare(&copy->huge_page_kb);
}

void machine_deinit(struct machine *machine)
{
        vec_deinit(&machine->caches);
        vec_deinit(&machine->tlbs);
        vec_deinit(&machine->core_kinds);
        vec_deinit(&machine->huge_page_kb);
        *machine = (struct machine){0};
}

/* The call fails on a machine with more CPUs than the set holds. */
size_t machine_usable_cpus(void)
{
        cpu_set_t allowed;

        return sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                       ? (size_t)CPU_COUNT(&allowed)
                       : (size_t)sysconf(_SC_NPROCESSORS_ONLN);
}
