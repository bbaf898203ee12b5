/* Taking a machine's inventory. */
#include "lib/machine/probe.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "lib/machine/system_files.h"

static int compare_sizes(const void *a, const void *b)
{
        return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void probe_huge_pages(struct machine *machine, const char *root)
{
        static const char prefix[] = "hugepages-";
        AUTO_FREE char *modes = system_file(root, "sys/kernel/mm/transparent_hugepage/enabled");
        AUTO_FREE char *path = alloc_printf("%s/sys/kernel/mm/hugepages", root ? root : "");
        const char *chosen = strchr(modes, '[');
        DIR *folder = opendir(path);

        if (chosen)
                SET_TEXT(machine->transparent_huge_pages, "%.*s", (int)strcspn(chosen + 1, "]"),
                         chosen + 1);
        if (!folder)
                return;
        for (const struct dirent *entry; (entry = readdir(folder));)
                if (text_starts_with(entry->d_name, prefix))
                        *vec_push(&machine->huge_page_kb) =
                                strtoull(entry->d_name + strlen(prefix), NULL, 10);
        closedir(folder);
        vec_sort(&machine->huge_page_kb, compare_sizes);
}

static void probe_memory(struct machine *machine, const char *root)
{
        AUTO_FREE char *meminfo = system_file(root, "proc/meminfo");
        double total_kb = system_number(meminfo, "MemTotal");

        if (total_kb > 0)
                machine->memory_mb = total_kb / 1024;
        if (root) {
                AUTO_FREE char *mappings = system_file(root, "proc/self/smaps");
                double page_kb = system_number(mappings, "KernelPageSize");

                machine->page_kb = page_kb > 0 && page_kb < 1e9 ? (unsigned)page_kb : 0;
        } else {
                machine->page_kb = (unsigned)(sysconf(_SC_PAGESIZE) / 1024);
        }
        probe_huge_pages(machine, root);
}

static void probe_system(struct machine *machine, const char *root)
{
        AUTO_FREE char *release = system_file(root, "proc/sys/kernel/osrelease");
        AUTO_FREE char *architecture = system_file(root, "proc/sys/kernel/arch");
        AUTO_FREE char *hypervisor = system_file(root, "sys/hypervisor/type");
        struct utsname system;
        bool live = !root && uname(&system) == 0;

        SET_TEXT(machine->kernel, "%s", live ? system.release : release);
        SET_TEXT(machine->architecture, "%.31s", live ? system.machine : architecture);
        SET_TEXT(machine->hypervisor, "%s", hypervisor);
}

static double frequency_file_mhz(const char *root, const char *name)
{
        AUTO_FREE char *path = alloc_printf("sys/devices/system/cpu/cpu0/%s", name);
        AUTO_FREE char *value = system_file(root, path);

        return (double)strtoul(value, NULL, 10) / (strstr(name, "cppc") ? 1 : 1000);
}

/* Where the kernel scales the clock, cpuinfo has only the rate of the moment, which would differ
 * between two documents of one machine. So the base rate comes first, and then the highest. */
static double clock_mhz(const char *root, const char *cpuinfo)
{
        double mhz = frequency_file_mhz(root, "cpufreq/base_frequency")
                             ?: frequency_file_mhz(root, "acpi_cppc/nominal_freq")
                             ?: probe_x86_nominal_mhz(cpuinfo)
                             ?: frequency_file_mhz(root, "cpufreq/cpuinfo_max_freq")
                             ?: system_number(cpuinfo, "cpu MHz");

        return mhz >= 1 ? mhz : 0;
}

static int compare_caches(const void *left, const void *right)
{
        const struct cache *a = left;
        const struct cache *b = right;

        return COMPARE(a->level, b->level) ?: COMPARE(a->type, b->type)
               ?: strverscmp(a->cpus, b->cpus);
}

static int compare_tlbs(const void *left, const void *right)
{
        const struct tlb *a = left;
        const struct tlb *b = right;

        return COMPARE(a->level, b->level)           ?: COMPARE(a->type, b->type)
               ?: strverscmp(a->cpus, b->cpus)       ?: COMPARE(a->page_kb[0], b->page_kb[0])
               ?: COMPARE(a->entries, b->entries) ?: COMPARE(a->ways, b->ways);
}

void machine_probe(struct machine *machine, const char *root)
{
        AUTO_FREE char *cpuinfo = system_file(root, "proc/cpuinfo");
        AUTO_FREE char *brand = system_field(cpuinfo, "model name");

        *machine = (struct machine){.clock_mhz = clock_mhz(root, cpuinfo)};
        SET_TEXT(machine->brand, "%s", brand);
        probe_system(machine, root);
        probe_memory(machine, root);
        probe_topology(machine, root);
        probe_x86(machine, root, cpuinfo);
        probe_arm(machine, root, cpuinfo);
        vec_sort(&machine->caches, compare_caches);
        vec_sort(&machine->tlbs, compare_tlbs);
        vec_each(cache, &machine->caches)
                machine->cache_levels = cache->level;
}
