/* CPUs, cores and caches, through hwloc. */
#include <hwloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/machine/probe.h"
#include "lib/machine/system_files.h"

#if HWLOC_API_VERSION < 0x00020100
#define HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED HWLOC_TOPOLOGY_FLAG_WHOLE_SYSTEM
#endif

static const hwloc_obj_type_t cache_kinds[] = {
        HWLOC_OBJ_L1ICACHE, HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2ICACHE, HWLOC_OBJ_L2CACHE,
        HWLOC_OBJ_L3ICACHE, HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L4CACHE,  HWLOC_OBJ_L5CACHE,
};

/* hwloc takes its settings from the environment, so it is lent one of its own: no plug-ins, which
 * take 30 ms to load; no x86 back end, which moves the thread from CPU to CPU; and none of the
 * user's HWLOC variables, which can describe another machine. */
static hwloc_topology_t load(const char *root)
{
        AUTO_FREE char *root_setting = root ? alloc_printf("HWLOC_FSROOT=%s", root) : NULL;
        char *settings[] = {"HWLOC_PLUGINS_PATH=", "HWLOC_COMPONENTS=linux,stop",
                            "HWLOC_HIDE_ERRORS=2", root_setting, NULL};
        char **own_environment = environ;
        hwloc_topology_t topology = NULL;

        environ = settings;
        if (hwloc_topology_init(&topology) == 0) {
                hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
                hwloc_topology_set_icache_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_ALL);
                if (hwloc_topology_load(topology) != 0) {
                        hwloc_topology_destroy(topology);
                        topology = NULL;
                }
        }
        environ = own_environment;
        return topology;
}

static void print_cpus(char *list, size_t size, hwloc_const_bitmap_t cpus)
{
        if (hwloc_bitmap_list_snprintf(list, size - 4, cpus) >= (int)size - 4)
                memcpy(strrchr(list, ',') + 1, "...", 4);
}

static unsigned count_of(hwloc_topology_t topology, hwloc_obj_type_t type)
{
        int count = hwloc_get_nbobjs_by_type(topology, type);

        return count > 0 ? (unsigned)count : 0;
}

static struct cache shape_of(const struct hwloc_obj *object)
{
        const struct hwloc_cache_attr_s *cache = &object->attr->cache;

        return (struct cache){
                .level = cache->depth,
                .type = cache->type == HWLOC_OBJ_CACHE_INSTRUCTION ? CACHE_INSTRUCTION
                        : cache->type == HWLOC_OBJ_CACHE_DATA      ? CACHE_DATA
                                                                   : CACHE_UNIFIED,
                .size_kb = cache->size / 1024,
                .line_bytes = cache->linesize,
                .ways = cache->associativity < 0 ? WAYS_FULL : cache->associativity,
        };
}

static bool same_shape(const struct cache *a, const struct cache *b)
{
        return a->level == b->level && a->type == b->type && a->size_kb == b->size_kb &&
               a->line_bytes == b->line_bytes && a->ways == b->ways;
}

/* Adds the shape of first, unless it is known, with all the caches that share it. */
static void add_cache(struct machine *machine, hwloc_topology_t topology, hwloc_obj_t first)
{
        struct cache shape = shape_of(first);

        vec_each(known, &machine->caches)
                if (same_shape(known, &shape))
                        return;
        hwloc_bitmap_t cpus = hwloc_bitmap_alloc();

        for (hwloc_obj_t object = first; object; object = object->next_cousin) {
                struct cache other = shape_of(object);

                if (same_shape(&other, &shape)) {
                        shape.instances++;
                        hwloc_bitmap_or(cpus, cpus, object->cpuset);
                }
        }
        if (!hwloc_bitmap_isequal(cpus, hwloc_topology_get_topology_cpuset(topology)))
                print_cpus(shape.cpus, sizeof(shape.cpus), cpus);
        hwloc_bitmap_free(cpus);
        *vec_push(&machine->caches) = shape;
}

static void add_caches(struct machine *machine, hwloc_topology_t topology)
{
        for (size_t i = 0; i < ARRAY_COUNT(cache_kinds); i++)
                for (hwloc_obj_t object = hwloc_get_obj_by_type(topology, cache_kinds[i], 0);
                     object; object = object->next_cousin)
                        if (object->attr->cache.size >= 1024)
                                add_cache(machine, topology, object);
}

#if HWLOC_API_VERSION >= 0x00020400
/* The most powerful kind comes first. */
static void add_core_kinds(struct machine *machine, hwloc_topology_t topology)
{
        int count = hwloc_cpukinds_get_nr(topology, 0);
        hwloc_bitmap_t cpus = hwloc_bitmap_alloc();

        for (int i = count - 1; count > 1 && i >= 0; i--) {
                struct hwloc_info_s *facts;
                unsigned fact_count;

                if (hwloc_cpukinds_get_info(topology, (unsigned)i, cpus, NULL, &fact_count, &facts,
                                            0))
                        continue;
                hwloc_bitmap_and(cpus, cpus, hwloc_topology_get_topology_cpuset(topology));
                if (hwloc_bitmap_iszero(cpus))
                        continue;
                struct core_kind *kind = vec_push(&machine->core_kinds);

                kind->cpu_count = (unsigned)hwloc_bitmap_weight(cpus);
                print_cpus(kind->cpus, sizeof(kind->cpus), cpus);
                for (unsigned j = 0; j < fact_count; j++)
                        if (strcmp(facts[j].name, "FrequencyMaxMHz") == 0)
                                kind->max_mhz = strtod(facts[j].value, NULL);
        }
        hwloc_bitmap_free(cpus);
}
#else
/* Before 2.4, hwloc knows no kinds of core. */
static void add_core_kinds(struct machine *machine, hwloc_topology_t topology)
{
        (void)machine;
        (void)topology;
}
#endif

void probe_topology(struct machine *machine, const char *root)
{
        hwloc_topology_t topology = load(root);

        if (!topology) {
                long online = root ? 0 : sysconf(_SC_NPROCESSORS_ONLN);

                machine->cpu_count = online > 0 ? (unsigned)online : 0;
                return;
        }
        machine->cpu_count = count_of(topology, HWLOC_OBJ_PU);
        machine->packages = count_of(topology, HWLOC_OBJ_PACKAGE);
        machine->cores = count_of(topology, HWLOC_OBJ_CORE);
        machine->numa_nodes = count_of(topology, HWLOC_OBJ_NUMANODE);
        print_cpus(machine->cpu_list, sizeof(machine->cpu_list),
                   hwloc_topology_get_topology_cpuset(topology));
        for (hwloc_obj_t core = hwloc_get_obj_by_type(topology, HWLOC_OBJ_CORE, 0); core;
             core = core->next_cousin) {
                unsigned threads = (unsigned)hwloc_bitmap_weight(core->cpuset);

                if (threads > machine->threads_per_core)
                        machine->threads_per_core = threads;
        }
        add_caches(machine, topology);
        add_core_kinds(machine, topology);
        hwloc_topology_destroy(topology);
}
