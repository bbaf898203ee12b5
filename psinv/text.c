/* The inventory as text, in PerfSuite's layout. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "psinv/inventory.h"
#include "psprof/text.h"

#define UNKNOWN "(unknown)"
#define VALUE_COLUMN 24
#define DETAIL_INDENT 8

struct printer {
        FILE *stream;
        int indent;
        bool has_sections;
};

static void heading(struct printer *printer, const char *title)
{
        fprintf(printer->stream, "%s%s -\n", printer->has_sections ? "\n" : "", title);
        printer->has_sections = true;
        printer->indent = 0;
}

PRINTF_LIKE(4)
static void field(struct printer *printer, const char *label, bool known, const char *format, ...)
{
        AUTO_VEC text_buffer value = {0};
        int used = fprintf(printer->stream, "%*s%s:", printer->indent, "", label);

        text_printf_rest(&value, format);
        fprintf(printer->stream, "%*s", used < VALUE_COLUMN ? VALUE_COLUMN - used : 1, "");
        text_put_printable(printer->stream, known ? text_string(&value) : UNKNOWN);
        fputc('\n', printer->stream);
}

static void text_field(struct printer *printer, const char *label, const char *text)
{
        field(printer, label, text[0], "%s", text);
}

static void count_field(struct printer *printer, const char *label, size_t count)
{
        field(printer, label, count, "%zu", count);
}

static void sizes_field(struct printer *printer, const char *label, const uint64_t *sizes,
                        size_t count)
{
        AUTO_VEC text_buffer list = {0};

        for (size_t i = 0; i < count && sizes[i]; i++)
                text_printf(&list, "%s%" PRIu64, i ? " " : "", sizes[i]);
        text_field(printer, label, text_string(&list));
}

static void ways_field(struct printer *printer, int ways)
{
        if (ways == WAYS_FULL || ways == 1)
                text_field(printer, "Associativity",
                           ways == 1 ? "Direct mapped" : "Fully associative");
        else
                field(printer, "Associativity", ways, "%d-way set associative", ways);
}

static void print_core_kinds(struct printer *printer, const struct machine *machine)
{
        count_field(printer, "Kinds of core", machine->core_kinds.count ?: machine->cores > 0);
        printer->indent = DETAIL_INDENT;
        vec_each(kind, &machine->core_kinds) {
                AUTO_VEC text_buffer description = {0};

                text_printf(&description, "CPUs %s", kind->cpus);
                if (kind->max_mhz > 0)
                        text_printf(&description, ", up to %.0f MHz", kind->max_mhz);
                text_field(printer, kind->name[0] ? kind->name : "Kind", text_string(&description));
        }
        printer->indent = 0;
}

static void print_processor(struct printer *printer, const struct machine *machine)
{
        heading(printer, "Processor Information");
        text_field(printer, "Vendor", machine->vendor);
        text_field(printer, "Processor family", machine->family);
        text_field(printer, "Brand", machine->brand);
        text_field(printer, "Model (Type)", machine->model);
        field(printer, "Revision", machine->has_revision, "%u", machine->revision);
        field(printer, "Clock Speed", machine->clock_mhz > 0, "%.2f MHz", machine->clock_mhz);
        text_field(printer, "Architecture", machine->architecture);
        text_field(printer, "Online CPUs", machine->cpu_list);
        count_field(printer, "Packages", machine->packages);
        count_field(printer, "Cores", machine->cores);
        count_field(printer, "Threads per core", machine->threads_per_core);
        print_core_kinds(printer, machine);
        count_field(printer, "NUMA nodes", machine->numa_nodes);
        text_field(printer, "Hypervisor", machine->hypervisor);
        sizes_field(printer, "Huge page sizes (KB)", machine->huge_page_kb.items,
                    machine->huge_page_kb.count);
        text_field(printer, "Transparent huge pages", machine->transparent_huge_pages);
}

/* Begins one cache's or TLB's block, under a heading if it is the first of its level. */
static void begin_detail(struct printer *printer, unsigned *last_level, unsigned level,
                         enum cache_type type)
{
        const char *name = cache_type_name(type);

        if (*last_level)
                fputc('\n', printer->stream);
        if (level != *last_level)
                fprintf(printer->stream, "Level %u:\n", level);
        *last_level = level;
        printer->indent = DETAIL_INDENT;
        field(printer, "Type", true, "%c%s", toupper(name[0]), name + 1);
}

static void print_caches(struct printer *printer, const struct machine *machine)
{
        unsigned level = 0;

        heading(printer, "Cache Details");
        vec_each(cache, &machine->caches) {
                begin_detail(printer, &level, cache->level, cache->type);
                field(printer, "Size", true, "%" PRIu64 " KB", cache->size_kb);
                field(printer, "Line size", cache->line_bytes, "%u bytes", cache->line_bytes);
                ways_field(printer, cache->ways);
        }
        if (!level)
                fputs(UNKNOWN "\n", printer->stream);
}

static void print_tlbs(struct printer *printer, const struct machine *machine)
{
        unsigned level = 0;

        heading(printer, "TLB Details");
        vec_each(tlb, &machine->tlbs) {
                begin_detail(printer, &level, tlb->level, tlb->type);
                count_field(printer, "Entries", tlb->entries);
                sizes_field(printer, "Pagesize (KB)", tlb->page_kb, TLB_PAGE_SIZES_MAX);
                ways_field(printer, tlb->ways);
        }
        if (!level)
                fputs(UNKNOWN "\n", printer->stream);
}

/* Scripts for PerfSuite take exactly four fields for each cache and TLB, so ours are apart. */
static void print_sharing(struct printer *printer, const struct machine *machine)
{
        heading(printer, "Sharing Among CPUs");
        printer->indent = DETAIL_INDENT;
        vec_each(cache, &machine->caches) {
                fprintf(printer->stream, "L%u %s cache of %" PRIu64 " KB\n", cache->level,
                        cache_type_name(cache->type), cache->size_kb);
                if (cache->cpus[0])
                        text_field(printer, "CPUs", cache->cpus);
                count_field(printer, "Instances", cache->instances);
        }
        if (machine->caches.count == 0)
                fputs(UNKNOWN "\n", printer->stream);
        vec_each(tlb, &machine->tlbs) {
                if (!tlb->cpus[0])
                        continue;
                fprintf(printer->stream, "L%u %s TLB of %u entries\n", tlb->level,
                        cache_type_name(tlb->type), tlb->entries);
                text_field(printer, "CPUs", tlb->cpus);
        }
}

static void print_machine(struct printer *printer, const struct machine *machine)
{
        heading(printer, "System Information");
        count_field(printer, "Processors", machine->cpu_count);
        field(printer, "Total Memory (MB)", machine->memory_mb > 0, "%.2f", machine->memory_mb);
        field(printer, "System Page Size (KB)", machine->page_kb, "%u.00", machine->page_kb);
        print_processor(printer, machine);
        print_sharing(printer, machine);
        heading(printer, "Cache and TLB Information");
        count_field(printer, "Cache levels", machine->cache_levels);
        count_field(printer, "Caches/TLBs", machine->caches.count + machine->tlbs.count);
        print_caches(printer, machine);
        print_tlbs(printer, machine);
}

static void print_events(struct printer *printer, const struct inventory *inventory)
{
        heading(printer, "Event Information");
        fprintf(printer->stream, "%-24s%-18s%s\n", "Event", "Sampled by", "Description");
        vec_each(available, &inventory->events) {
                AUTO_VEC text_buffer classes = {0};

                for (int i = 0; i < CLASS_COUNT; i++)
                        if (available->sampled_by[i])
                                text_printf(&classes, "%s ", sampling_class_names[i]);
                fprintf(printer->stream, "%-23s %-17s %s%s%s\n", available->event.name,
                        classes.count ? text_string(&classes) : "(counts only)",
                        available->event.description,
                        available->event.part_count > 1 ? " (derived)" : "",
                        available->needs_kernel && classes.count ? " (with -d all)" : "");
        }
}

static void print_checks(struct printer *printer, const struct inventory *inventory)
{
        heading(printer, "Sampling Classes");
        for (int i = 0; i < CLASS_COUNT; i++) {
                const struct class_check *check = &inventory->checks[i];

                field(printer, sampling_class_names[i], true, "%s %s",
                      check->works ? "works, by default with" : "does not work:",
                      check->works ? check->default_event.name : check->reason.message);
        }
}

bool inventory_write_text(const struct inventory *inventory, FILE *stream, struct error *err)
{
        struct printer printer = {.stream = stream};

        (void)err;
        if (inventory->has_machine)
                print_machine(&printer, &inventory->machine);
        if (inventory->has_software)
                heading(&printer, "Software Version Information");
        vec_each(component, &inventory->software)
                text_field(&printer, component->name, component->version);
        if (inventory->has_events)
                print_events(&printer, inventory);
        if (inventory->has_checks)
                print_checks(&printer, inventory);
        return true;
}
