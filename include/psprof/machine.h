/* The inventory of a machine: probed, written into documents and read back from them. */
#ifndef PSPROF_MACHINE_H
#define PSPROF_MACHINE_H

#include <stdint.h>

#include "psprof/vec.h"

struct json_writer;
struct xml_tag;
struct xml_writer;

/* Throughout, 0 or "" is what the machine did not tell. */

enum cache_type { CACHE_INSTRUCTION, CACHE_DATA, CACHE_UNIFIED };
#define WAYS_FULL (-1)
#define TLB_PAGE_SIZES_MAX 6

/* "instruction", "data" or "unified". */
const char *cache_type_name(enum cache_type type);

struct cache {
        unsigned level;
        enum cache_type type;
        uint64_t size_kb;
        unsigned line_bytes;
        int ways;
        unsigned instances;
        char cpus[128]; /* "0-15" if only some CPUs have a cache of this shape */
};

struct tlb {
        unsigned level;
        enum cache_type type;
        unsigned entries;
        int ways;
        uint64_t page_kb[TLB_PAGE_SIZES_MAX]; /* ascending, then zeroes */
        char cpus[128];
};

struct core_kind {
        char name[64];
        char cpus[128];
        unsigned cpu_count;
        double max_mhz;
};

struct machine {
        unsigned cpu_count;
        char vendor[64];
        char family[64];
        char model[64];
        char brand[128];
        char cpuid_info[128]; /* "family: 6, model: 44, stepping: 2" */
        bool has_revision;
        unsigned revision;
        double clock_mhz;
        double memory_mb;
        unsigned page_kb;
        unsigned cache_levels;
        VEC(struct cache) caches; /* by level */
        VEC(struct tlb) tlbs;

        char architecture[32];
        char kernel[128];
        char hypervisor[64]; /* "none" on bare hardware */
        char cpu_list[128];
        char transparent_huge_pages[16];
        unsigned packages;
        unsigned cores;
        unsigned threads_per_core;
        unsigned numa_nodes;
        unsigned vector_bits; /* of the widest vector registers */
        VEC(struct core_kind) core_kinds;
        VEC(uint64_t) huge_page_kb;
};

/* Inventories this machine without changing any CPU binding. root is NULL, or a folder that
 * holds another machine's sys and proc. */
void machine_probe(struct machine *machine, const char *root);
void machine_copy(struct machine *copy, const struct machine *machine);
void machine_deinit(struct machine *machine);

/* Those that this thread may run on. */
size_t machine_usable_cpus(void);

/* Writes the machineinfo element. */
void machine_write(const struct machine *machine, struct xml_writer *writer);
void machine_write_json(const struct machine *machine, struct json_writer *json, const char *key);
/* The clock rate that machine_write states, by which wallclock ticks become seconds: where the
 * real one is unknown, a nominal 1000 that is marked as such and reads back as unknown. */
double machine_tick_mhz(const struct machine *machine);

/* Fill in a zeroed machine from everything inside a machineinfo element, as xml_read gives it. */
void machine_read_open(struct machine *machine, const struct xml_tag *tag);
void machine_read_close(struct machine *machine, const char *name, const char *text);

#endif
