/* Writing an inventory as a JSON object, with null for what is unknown. */
#include "psprof/json.h"

#include "psprof/machine.h"

static void text(struct json_writer *json, const char *key, const char *value)
{
        json_string(json, key, value[0] ? value : NULL);
}

static void number(struct json_writer *json, const char *key, double value)
{
        if (value > 0)
                json_real(json, key, value);
        else
                json_null(json, key);
}

static void sizes(struct json_writer *json, const char *key, const uint64_t *values, size_t count)
{
        json_array(json, key)
                for (size_t i = 0; i < count && values[i]; i++)
                        json_unsigned(json, NULL, values[i]);
}

static void open_placed(struct json_writer *json, unsigned level, enum cache_type type, int ways,
                        const char *cpus)
{
        json_open_object(json, NULL);
        number(json, "level", level);
        text(json, "type", cache_type_name(type));
        text(json, "cpus", cpus);
        number(json, "ways", ways);
        json_bool(json, "fully_associative", ways == WAYS_FULL);
}

static void write_lists(const struct machine *machine, struct json_writer *json)
{
        json_objects(json, "core_kinds", kind, &machine->core_kinds) {
                text(json, "name", kind->name);
                text(json, "cpus", kind->cpus);
                number(json, "cpu_count", kind->cpu_count);
                number(json, "max_mhz", kind->max_mhz);
        }
        json_open_array(json, "caches");
        vec_each(cache, &machine->caches) {
                open_placed(json, cache->level, cache->type, cache->ways, cache->cpus);
                number(json, "size_kb", (double)cache->size_kb);
                number(json, "line_bytes", cache->line_bytes);
                number(json, "instances", cache->instances);
                json_close_object(json);
        }
        json_close_array(json);
        json_open_array(json, "tlbs");
        vec_each(tlb, &machine->tlbs) {
                open_placed(json, tlb->level, tlb->type, tlb->ways, tlb->cpus);
                number(json, "entries", tlb->entries);
                sizes(json, "page_kb", tlb->page_kb, TLB_PAGE_SIZES_MAX);
                json_close_object(json);
        }
        json_close_array(json);
}

void machine_write_json(const struct machine *machine, struct json_writer *json, const char *key)
{
        json_open_object(json, key);
        number(json, "cpu_count", machine->cpu_count);
        number(json, "memory_mb", machine->memory_mb);
        number(json, "page_kb", machine->page_kb);
        text(json, "vendor", machine->vendor);
        text(json, "family", machine->family);
        text(json, "brand", machine->brand);
        text(json, "model", machine->model);
        if (machine->has_revision)
                json_unsigned(json, "revision", machine->revision);
        else
                json_null(json, "revision");
        number(json, "clock_mhz", machine->clock_mhz);
        text(json, "architecture", machine->architecture);
        text(json, "kernel", machine->kernel);
        text(json, "cpus", machine->cpu_list);
        number(json, "packages", machine->packages);
        number(json, "cores", machine->cores);
        number(json, "threads_per_core", machine->threads_per_core);
        number(json, "numa_nodes", machine->numa_nodes);
        number(json, "vector_bits", machine->vector_bits);
        text(json, "hypervisor", machine->hypervisor);
        sizes(json, "huge_page_kb", machine->huge_page_kb.items, machine->huge_page_kb.count);
        text(json, "transparent_huge_pages", machine->transparent_huge_pages);
        write_lists(machine, json);
        json_close_object(json);
}
