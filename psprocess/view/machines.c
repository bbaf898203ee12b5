/* The facts of a machine, as a report states and compares them. */
#include "psprocess/view/machines.h"

#include <inttypes.h>
#include <string.h>

#include "psprocess/view/fields.h"
#include "psprof/text.h"

enum fact_type { FACT_STRING, FACT_UNSIGNED, FACT_REVISION, FACT_MHZ, FACT_MB, FACT_CACHES };

/* Where a fact is stated, besides in comparisons. */
enum { IN_PROFILES = 1, IN_COUNTS = 2, IN_BOTH = IN_PROFILES | IN_COUNTS };

#define AT(member) offsetof(struct machine, member)

static const struct fact {
        const char *label;
        enum fact_type type;
        unsigned shown;
        size_t offset;
} facts[] = {
        {"Node CPUs", FACT_UNSIGNED, IN_BOTH, AT(cpu_count)},
        {"Vendor", FACT_STRING, IN_BOTH, AT(vendor)},
        {"Family", FACT_STRING, IN_PROFILES, AT(family)},
        {"Brand", FACT_STRING, IN_BOTH, AT(brand)},
        {"CPUID Info", FACT_STRING, IN_COUNTS, AT(cpuid_info)},
        {"CPU Revision", FACT_REVISION, IN_BOTH},
        {"Clock (MHz)", FACT_MHZ, IN_BOTH},
        {"Memory (MB)", FACT_MB, IN_BOTH},
        {"Pagesize (KB)", FACT_UNSIGNED, IN_BOTH, AT(page_kb)},
        {"Architecture", FACT_STRING, 0, AT(architecture)},
        {"Packages", FACT_UNSIGNED, 0, AT(packages)},
        {"Threads a core", FACT_UNSIGNED, 0, AT(threads_per_core)},
        {"NUMA nodes", FACT_UNSIGNED, 0, AT(numa_nodes)},
        {"Caches", FACT_CACHES},
        {"Kernel", FACT_STRING, 0, AT(kernel)},
        {"Hypervisor", FACT_STRING, 0, AT(hypervisor)},
        {"Transparent huge pages", FACT_STRING, 0, AT(transparent_huge_pages)},
};

static const char *number_text(struct names *names, uint64_t number)
{
        return number ? names_printf(names, "%" PRIu64, number) : NULL;
}

static const char *caches_text(struct names *names, const struct machine *machine)
{
        AUTO_VEC text_buffer text = {0};

        vec_each(cache, &machine->caches)
                text_printf(&text, "%sL%u%.*s %" PRIu64 " KB", text.count ? " / " : "",
                            cache->level, cache->type != CACHE_UNIFIED,
                            cache_type_name(cache->type), cache->size_kb);
        return names_intern(names, text_string(&text));
}

/* NULL or "" where the machine did not tell. */
static const char *fact_text(struct names *names, const struct machine *machine,
                             const struct fact *fact)
{
        const void *member = (const char *)machine + fact->offset;

        switch (fact->type) {
        case FACT_STRING:
                return member;
        case FACT_UNSIGNED:
                return number_text(names, *(const unsigned *)member);
        case FACT_REVISION:
                return machine->has_revision ? names_printf(names, "%u", machine->revision) : NULL;
        case FACT_MHZ:
                return machine->clock_mhz > 0 ? names_printf(names, "%.3f", machine->clock_mhz)
                                              : NULL;
        case FACT_MB:
                return machine->memory_mb > 0 ? names_printf(names, "%.2f", machine->memory_mb)
                                              : NULL;
        case FACT_CACHES:
                break;
        }
        return caches_text(names, machine);
}

static const char *fact_of_all(struct names *names, const struct profile *profile,
                               const struct fact *fact)
{
        string_vec values = {0};

        vec_each(machine, &profile->machines)
                *vec_push(&values) = or_unknown(fact_text(names, machine, fact));
        return or_unknown(values_join(names, &values));
}

static void add_cache(struct report *report, struct section *section, const struct cache *cache)
{
        struct names *names = &report->profile->names;
        const char *ways =
                cache->ways == WAYS_FULL ? "full" : number_text(names, (uint64_t)cache->ways);

        section_add(report, section, "Type", "%s", cache_type_name(cache->type));
        section_add(report, section, "Size (KB)", "%s",
                    or_unknown(number_text(names, cache->size_kb)));
        section_add(report, section, "Linesize (B)", "%s",
                    or_unknown(number_text(names, cache->line_bytes)));
        section_add(report, section, "Associativity", "%s", or_unknown(ways));
        if (cache->cpus[0])
                section_add(report, section, "CPUs", "%s", cache->cpus);
}

static void add_caches(struct report *report)
{
        struct profile *profile = report->profile;
        const struct document *first = &profile->documents.items[0];
        struct section *section = section_open(report, "Cache Information");
        const struct machine *machine = first->machine < profile->machines.count
                                                ? &profile->machines.items[first->machine]
                                                : &(const struct machine){0};
        unsigned level = 0;

        section_add(report, section, "Cache levels", "%s",
                    or_unknown(number_text(&profile->names, machine->cache_levels)));
        vec_each(other, &profile->machines)
                if (caches_text(&profile->names, other) != caches_text(&profile->names, machine)) {
                        section_add(report, section, "Shown for", "%s (other hosts differ)",
                                    or_unknown(first->host));
                        break;
                }
        vec_each(cache, &machine->caches) {
                if (cache->level != level)
                        vec_push(&section->fields)->label =
                                names_printf(&profile->names, "Level %u", cache->level);
                level = cache->level;
                add_cache(report, section, cache);
        }
}

void machines_add_sections(struct report *report)
{
        struct profile *profile = report->profile;
        struct section *section = section_open(report, "Processor and System Information");

        for (const struct fact *fact = facts; fact < facts + ARRAY_COUNT(facts); fact++)
                if (fact->shown & (profile->is_counting ? IN_COUNTS : IN_PROFILES))
                        section_add(report, section, fact->label, "%s",
                                    fact_of_all(&profile->names, profile, fact));
        add_caches(report);
}

static const char *hosts_of(struct names *names, const struct profile *profile)
{
        string_vec hosts = {0};

        vec_each(document, &profile->documents)
                *vec_push(&hosts) = document->host;
        return or_unknown(values_join(names, &hosts));
}

static void add_difference(struct names *names, const char *label, const char *old, const char *new,
                           string_vec *differences)
{
        if (strcmp(old, new) != 0)
                *vec_push(differences) = names_printf(names, "%s: %s -> %s", label, old, new);
}

void machines_differ(const struct profile *base, struct profile *current, string_vec *differences)
{
        struct names *names = &current->names;

        add_difference(names, "Host", hosts_of(names, base), hosts_of(names, current), differences);
        for (const struct fact *fact = facts; fact < facts + ARRAY_COUNT(facts); fact++)
                add_difference(names, fact->label, fact_of_all(names, base, fact),
                               fact_of_all(names, current, fact), differences);
}
