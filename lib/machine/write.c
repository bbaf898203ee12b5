/* Writing an inventory as a machineinfo element. */
#include <inttypes.h>
#include <math.h>

#include "psprof/machine.h"
#include "psprof/text.h"
#include "psprof/xml_write.h"

#define NOMINAL_MHZ 1000

static const char *known(const char *text)
{
        return text[0] ? text : NULL;
}

static void count_attribute(struct xml_writer *writer, const char *name, unsigned count)
{
        if (count)
                xml_attributef(writer, name, "%u", count);
}

static void sizes_attribute(struct xml_writer *writer, const char *name, const uint64_t *sizes,
                            size_t count)
{
        AUTO_VEC text_buffer list = {0};

        for (size_t i = 0; i < count && sizes[i]; i++)
                text_printf(&list, "%s%" PRIu64, i ? " " : "", sizes[i]);
        xml_attribute(writer, name, known(text_string(&list)));
}

static void write_measure(struct xml_writer *writer, const char *name, const char *units,
                          int decimals, double value)
{
        if (value <= 0)
                return;
        xml_open(writer, name);
        xml_attribute(writer, "units", units);
        xml_textf(writer, "%.*f", decimals, value);
        xml_close(writer);
}

static void open_placed(struct xml_writer *writer, const char *name, enum cache_type type,
                        unsigned level, const char *cpus)
{
        xml_open(writer, name);
        xml_attribute(writer, "type", cache_type_name(type));
        xml_attributef(writer, "level", "%u", level);
        xml_attribute(writer, "ps:cpus", known(cpus));
}

static void write_ways(struct xml_writer *writer, int ways)
{
        if (ways == 0)
                return;
        xml_open(writer, "associativity");
        xml_attribute(writer, "type", ways == WAYS_FULL ? "full" : "set");
        xml_textf(writer, "%d", ways == WAYS_FULL ? 0 : ways);
        xml_close(writer);
}

static void write_caches(const struct machine *machine, struct xml_writer *writer)
{
        xml_open(writer, "cacheinfo");
        xml_elementf(writer, "levels", "%u", machine->cache_levels);
        vec_each(cache, &machine->caches) {
                open_placed(writer, "cache", cache->type, cache->level, cache->cpus);
                count_attribute(writer, "ps:instances", cache->instances);
                write_measure(writer, "size", "KB", 0, (double)cache->size_kb);
                write_measure(writer, "linesize", "B", 0, cache->line_bytes);
                write_ways(writer, cache->ways);
                xml_close(writer);
        }
        xml_close(writer);
}

static void write_tlbs(const struct machine *machine, struct xml_writer *writer)
{
        xml_open(writer, "tlbinfo");
        vec_each(tlb, &machine->tlbs) {
                open_placed(writer, "tlb", tlb->type, tlb->level, tlb->cpus);
                sizes_attribute(writer, "ps:pagekb", tlb->page_kb, TLB_PAGE_SIZES_MAX);
                xml_elementf(writer, "entries", "%u", tlb->entries);
                write_ways(writer, tlb->ways);
                xml_close(writer);
        }
        xml_close(writer);
}

static void write_processor(const struct machine *machine, struct xml_writer *writer)
{
        xml_open(writer, "cpuinfo");
        xml_element(writer, "vendor", known(machine->vendor));
        xml_element(writer, "brand", known(machine->brand));
        xml_element(writer, "cpuidinfo", known(machine->cpuid_info));
        if (machine->has_revision)
                xml_elementf(writer, "revision", "%u", machine->revision);
        xml_open(writer, "clockspeed");
        xml_attribute(writer, "units", "MHz");
        xml_attribute(writer, "ps:nominal", machine->clock_mhz > 0 ? NULL : "true");
        xml_textf(writer, "%.3f", machine_tick_mhz(machine));
        xml_close(writer);
        if (machine->caches.count)
                write_caches(machine, writer);
        if (machine->tlbs.count)
                write_tlbs(machine, writer);
        xml_close(writer);
}

static void write_topology(const struct machine *machine, struct xml_writer *writer)
{
        xml_open(writer, "ps:topology");
        xml_attribute(writer, "architecture", known(machine->architecture));
        xml_attribute(writer, "kernel", known(machine->kernel));
        xml_attribute(writer, "cpufamily", known(machine->family));
        xml_attribute(writer, "cpumodel", known(machine->model));
        xml_attribute(writer, "hypervisor", known(machine->hypervisor));
        xml_attribute(writer, "cpus", known(machine->cpu_list));
        count_attribute(writer, "packages", machine->packages);
        count_attribute(writer, "cores", machine->cores);
        count_attribute(writer, "threads", machine->threads_per_core);
        count_attribute(writer, "numanodes", machine->numa_nodes);
        count_attribute(writer, "vectorbits", machine->vector_bits);
        sizes_attribute(writer, "hugepagekb", machine->huge_page_kb.items,
                        machine->huge_page_kb.count);
        xml_attribute(writer, "transparenthugepages", known(machine->transparent_huge_pages));
        vec_each(kind, &machine->core_kinds) {
                xml_open(writer, "ps:corekind");
                xml_attribute(writer, "name", known(kind->name));
                xml_attribute(writer, "cpus", kind->cpus);
                xml_attributef(writer, "count", "%u", kind->cpu_count);
                if (kind->max_mhz > 0)
                        xml_attributef(writer, "maxmhz", "%.0f", kind->max_mhz);
                xml_close(writer);
        }
        xml_close(writer);
}

double machine_tick_mhz(const struct machine *machine)
{
        return machine->clock_mhz > 0 ? round(machine->clock_mhz * 1000) / 1000 : NOMINAL_MHZ;
}

void machine_write(const struct machine *machine, struct xml_writer *writer)
{
        xml_open(writer, "machineinfo");
        xml_elementf(writer, "cpucount", "%u", machine->cpu_count);
        write_processor(machine, writer);
        write_measure(writer, "memoryinfo", "MB", 2, machine->memory_mb);
        write_measure(writer, "syspagesize", "KB", 0, machine->page_kb);
        write_topology(machine, writer);
        xml_close(writer);
}
