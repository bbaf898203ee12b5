/* Reading a machineinfo element back. The schema refuses bad values; here they only become 0. */
#include <stdlib.h>
#include <string.h>

#include "lib/machine/system_files.h"
#include "psprof/machine.h"
#include "psprof/xml_read.h"

/* More caches, TLBs, kinds of core or page sizes than any machine has. */
#define ITEMS_MAX 256

static bool is(const char *name, const char *expected)
{
        return strcmp(name, expected) == 0;
}

static const char *attribute(const struct xml_tag *tag, const char *name)
{
        return xml_tag_attribute(tag, name) ?: "";
}

static double real_of(const char *text)
{
        double value = strtod(text, NULL);

        return value > 0 && value < 1e15 ? value : 0;
}

static unsigned count_of(const char *text)
{
        double value = real_of(text);

        return value <= INT32_MAX ? (unsigned)value : 0;
}

/* Takes the next of the sizes in a list; 0 at its end. */
static uint64_t next_size(const char **list)
{
        char *end;
        uint64_t size = strtoull(*list, &end, 10);

        *list = end;
        return size;
}

/* A trace cache holds decoded instructions. */
static enum cache_type type_of(const struct xml_tag *tag)
{
        const char *type = attribute(tag, "type");

        return strstr(type, "data")      ? CACHE_DATA
               : strstr(type, "unified") ? CACHE_UNIFIED
                                         : CACHE_INSTRUCTION;
}

static void open_cache(struct machine *machine, const struct xml_tag *tag)
{
        struct cache *cache = vec_push(&machine->caches);

        cache->level = count_of(attribute(tag, "level"));
        cache->type = type_of(tag);
        cache->instances = count_of(attribute(tag, "ps:instances"));
        SET_TEXT(cache->cpus, "%s", attribute(tag, "ps:cpus"));
}

static void open_tlb(struct machine *machine, const struct xml_tag *tag)
{
        struct tlb *tlb = vec_push(&machine->tlbs);
        const char *sizes = attribute(tag, "ps:pagekb");

        tlb->level = count_of(attribute(tag, "level"));
        tlb->type = type_of(tag);
        SET_TEXT(tlb->cpus, "%s", attribute(tag, "ps:cpus"));
        for (size_t i = 0; i < TLB_PAGE_SIZES_MAX; i++)
                tlb->page_kb[i] = next_size(&sizes);
}

static void open_topology(struct machine *machine, const struct xml_tag *tag)
{
        const char *sizes = attribute(tag, "hugepagekb");

        SET_TEXT(machine->architecture, "%s", attribute(tag, "architecture"));
        SET_TEXT(machine->kernel, "%s", attribute(tag, "kernel"));
        if (xml_tag_attribute(tag, "cpufamily"))
                SET_TEXT(machine->family, "%s", attribute(tag, "cpufamily"));
        SET_TEXT(machine->model, "%s", attribute(tag, "cpumodel"));
        SET_TEXT(machine->hypervisor, "%s", attribute(tag, "hypervisor"));
        SET_TEXT(machine->cpu_list, "%s", attribute(tag, "cpus"));
        SET_TEXT(machine->transparent_huge_pages, "%s", attribute(tag, "transparenthugepages"));
        machine->packages = count_of(attribute(tag, "packages"));
        machine->cores = count_of(attribute(tag, "cores"));
        machine->threads_per_core = count_of(attribute(tag, "threads"));
        machine->numa_nodes = count_of(attribute(tag, "numanodes"));
        machine->vector_bits = count_of(attribute(tag, "vectorbits"));
        for (uint64_t size; machine->huge_page_kb.count < ITEMS_MAX && (size = next_size(&sizes));)
                *vec_push(&machine->huge_page_kb) = size;
}

static void open_core_kind(struct machine *machine, const struct xml_tag *tag)
{
        struct core_kind *kind = vec_push(&machine->core_kinds);

        SET_TEXT(kind->name, "%s", attribute(tag, "name"));
        SET_TEXT(kind->cpus, "%s", attribute(tag, "cpus"));
        kind->cpu_count = count_of(attribute(tag, "count"));
        kind->max_mhz = real_of(attribute(tag, "maxmhz"));
}

static struct cache *last_cache(struct machine *machine)
{
        return machine->caches.count ? &machine->caches.items[machine->caches.count - 1] : NULL;
}

static struct tlb *last_tlb(struct machine *machine)
{
        return machine->tlbs.count ? &machine->tlbs.items[machine->tlbs.count - 1] : NULL;
}

/* Those of the cache or TLB being read, or NULL. Caches come before TLBs. */
static int *open_ways(struct machine *machine)
{
        struct cache *cache = last_cache(machine);
        struct tlb *tlb = last_tlb(machine);

        return tlb ? &tlb->ways : cache ? &cache->ways : NULL;
}

void machine_read_open(struct machine *machine, const struct xml_tag *tag)
{
        const char *nominal = attribute(tag, "ps:nominal");
        int *ways = open_ways(machine);

        if (is(tag->name, "cache") && machine->caches.count < ITEMS_MAX)
                open_cache(machine, tag);
        else if (is(tag->name, "tlb") && machine->tlbs.count < ITEMS_MAX)
                open_tlb(machine, tag);
        else if (is(tag->name, "ps:corekind") && machine->core_kinds.count < ITEMS_MAX)
                open_core_kind(machine, tag);
        else if (is(tag->name, "ps:topology"))
                open_topology(machine, tag);
        else if (is(tag->name, "associativity") && ways && strstr(attribute(tag, "type"), "full"))
                *ways = WAYS_FULL;
        else if (is(tag->name, "clockspeed") && (strstr(nominal, "true") || strchr(nominal, '1')))
                machine->clock_mhz = -1; /* until the element closes */
}

static void close_cache_part(struct machine *machine, const char *name, const char *text)
{
        struct cache *cache = last_cache(machine);
        struct tlb *tlb = last_tlb(machine);
        int *ways = open_ways(machine);

        if (is(name, "levels"))
                machine->cache_levels = count_of(text);
        else if (is(name, "size") && cache)
                cache->size_kb = count_of(text);
        else if (is(name, "linesize") && cache)
                cache->line_bytes = count_of(text);
        else if (is(name, "entries") && tlb)
                tlb->entries = count_of(text);
        else if (is(name, "associativity") && ways && *ways != WAYS_FULL)
                *ways = (int)count_of(text);
}

void machine_read_close(struct machine *machine, const char *name, const char *text)
{
        if (is(name, "cpucount")) {
                machine->cpu_count = count_of(text);
        } else if (is(name, "vendor")) {
                SET_TEXT(machine->vendor, "%s", text);
        } else if (is(name, "family")) {
                SET_TEXT(machine->family, "%s", text);
        } else if (is(name, "brand")) {
                SET_TEXT(machine->brand, "%s", text);
        } else if (is(name, "cpuidinfo")) {
                SET_TEXT(machine->cpuid_info, "%s", text);
        } else if (is(name, "revision")) {
                machine->has_revision = text[0] != '-';
                machine->revision = count_of(text);
        } else if (is(name, "clockspeed")) {
                machine->clock_mhz = machine->clock_mhz < 0 ? 0 : real_of(text);
        } else if (is(name, "memoryinfo")) {
                machine->memory_mb = real_of(text);
        } else if (is(name, "syspagesize")) {
                machine->page_kb = count_of(text);
        } else {
                close_cache_part(machine, name, text);
        }
}
