/* The events whose names mean the same on every CPU. */
#include "lib/event/generic.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/event/arch.h"

struct generic {
        const char *name;
        const char *alias;
        const char *papi_name; /* after "perf::" */
        uint32_t type;
        uint32_t config;
        enum event_kind kind;
        const char *description;
};

#define HARDWARE(id) "PERF_COUNT_HW_" #id, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define SOFTWARE(id) "PERF_COUNT_SW_" #id, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id
#define CACHE(id, operation, result)                                                               \
        "PERF_COUNT_HW_CACHE_" #id ":" #operation ":" #result, PERF_TYPE_HW_CACHE,                 \
                PERF_COUNT_HW_CACHE_##id | PERF_COUNT_HW_CACHE_OP_##operation << 8 |               \
                        PERF_COUNT_HW_CACHE_RESULT_##result << 16
#define CACHE_ROW(name, id, operation, result, kind, text)                                         \
        {                                                                                          \
                name, NULL, CACHE(id, operation, result), kind, text                               \
        }
#define CACHE_ROWS(name, id, kind, text)                                                           \
        CACHE_ROW(name "-loads", id, READ, ACCESS, kind, text " loads"),                           \
                CACHE_ROW(name "-load-misses", id, READ, MISS, kind, text " load misses"),         \
                CACHE_ROW(name "-stores", id, WRITE, ACCESS, kind, text " stores"),                \
                CACHE_ROW(name "-store-misses", id, WRITE, MISS, kind, text " store misses"),      \
                CACHE_ROW(name "-prefetches", id, PREFETCH, ACCESS, kind, text " prefetches"),     \
                CACHE_ROW(name "-prefetch-misses", id, PREFETCH, MISS, kind,                       \
                          text " prefetch misses")

static const struct generic generics[] = {
        {"cpu-clock", "task-clock", SOFTWARE(TASK_CLOCK), EVENT_CPU_CLOCK,
         "CPU time in nanoseconds"},
        {"page-faults", "faults", SOFTWARE(PAGE_FAULTS), EVENT_EXACT, "Page faults"},
        {"minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN), EVENT_EXACT, "Page faults without I/O"},
        {"major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ), EVENT_EXACT, "Page faults with I/O"},
        {"context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES), EVENT_EXACT, "Context switches"},
        {"cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS), EVENT_EXACT,
         "Moves to another CPU"},
        {"alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS), EVENT_EXACT,
         "Unaligned accesses mended by the kernel"},
        {"emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS), EVENT_EXACT,
         "Instructions emulated by the kernel"},
        {"cycles", "cpu-cycles", HARDWARE(CPU_CYCLES), EVENT_CYCLES, "Total cycles"},
        {"instructions", NULL, HARDWARE(INSTRUCTIONS), EVENT_OTHER, "Instructions completed"},
        {"branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS), EVENT_OTHER,
         "Branch instructions"},
        {"branch-misses", NULL, HARDWARE(BRANCH_MISSES), EVENT_OTHER, "Branches mispredicted"},
        {"cache-references", NULL, HARDWARE(CACHE_REFERENCES), EVENT_MEMORY,
         "Cache accesses, usually of the last level"},
        {"cache-misses", NULL, HARDWARE(CACHE_MISSES), EVENT_MEMORY,
         "Cache misses, usually of the last level"},
        {"ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES), EVENT_CYCLES, "Reference clock cycles"},
        {"bus-cycles", NULL, HARDWARE(BUS_CYCLES), EVENT_OTHER, "Bus cycles"},
        {"stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND),
         EVENT_OTHER, "Cycles stalled in issuing instructions"},
        {"stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND),
         EVENT_OTHER, "Cycles stalled in completing instructions"},
        CACHE_ROWS("L1-dcache", L1D, EVENT_MEMORY, "Level 1 data cache"),
        CACHE_ROWS("L1-icache", L1I, EVENT_OTHER, "Level 1 instruction cache"),
        CACHE_ROWS("LLC", LL, EVENT_MEMORY, "Last level cache"),
        CACHE_ROWS("dTLB", DTLB, EVENT_MEMORY, "Data TLB"),
        CACHE_ROWS("iTLB", ITLB, EVENT_OTHER, "Instruction TLB"),
        CACHE_ROWS("branch", BPU, EVENT_OTHER, "Branch predictor"),
        CACHE_ROWS("node", NODE, EVENT_MEMORY, "Local memory"),
};

static const struct generic timers[] = {
        {"ITIMER_PROF", .kind = EVENT_CPU_CLOCK, .description = "User and system CPU time"},
        {"ITIMER_VIRTUAL", .kind = EVENT_CPU_CLOCK, .description = "User CPU time"},
        {"ITIMER_REAL", .kind = EVENT_WALL_CLOCK, .description = "Elapsed time"},
};

static const struct {
        const char *preset;
        const char *generic;
} equivalents[] = {
        {"PAPI_TOT_CYC", "cycles"},
        {"PAPI_TOT_INS", "instructions"},
        {"PAPI_BR_INS", "branches"},
        {"PAPI_REF_CYC", "ref-cycles"},
};

static bool is_frequent(const struct generic *row)
{
        unsigned cache = row->config & 0xff;

        if (row->type == PERF_TYPE_SOFTWARE || !row->papi_name)
                return false;
        if (row->kind != EVENT_MEMORY)
                return true;
        if (row->type == PERF_TYPE_HARDWARE)
                return row->config == PERF_COUNT_HW_CACHE_REFERENCES &&
                       arch_counts_level_1_references;
        return row->config >> 16 == PERF_COUNT_HW_CACHE_RESULT_ACCESS &&
               (cache == PERF_COUNT_HW_CACHE_L1D || cache == PERF_COUNT_HW_CACHE_DTLB);
}

static void describe(const struct generic *row, struct event *event)
{
        *event = (struct event){.kind = row->kind, .is_frequent = is_frequent(row)};
        snprintf(event->name, sizeof(event->name), "%s", row->name);
        snprintf(event->description, sizeof(event->description), "%s", row->description);
        if (!row->papi_name)
                return;

        struct event_part *part = &event->parts[event->part_count++];

        *part = (struct event_part){.type = row->type, .config = row->config, .factor = 1};
        snprintf(part->papi_name, sizeof(part->papi_name), "perf::%s", row->papi_name);
}

static bool find_row(const struct generic *rows, size_t count, const char *name,
                     struct event *event)
{
        for (const struct generic *row = rows; row < rows + count; row++) {
                if (strcasecmp(name, row->name) == 0 ||
                    (row->alias && strcasecmp(name, row->alias) == 0) ||
                    (row->papi_name && strcasecmp(name, row->papi_name) == 0)) {
                        describe(row, event);
                        return true;
                }
        }
        return false;
}

static bool find_raw(const char *name, struct event *event)
{
        if (name[0] != 'r' && name[0] != 'R')
                return false;

        size_t digits = strspn(name + 1, "0123456789abcdefABCDEF");

        if (digits == 0 || digits > 16 || name[1 + digits])
                return false;
        *event = (struct event){.description = "Raw event of this CPU",
                                .kind = EVENT_OTHER,
                                .is_frequent = true,
                                .part_count = 1};
        event->parts[0] = (struct event_part){
                .type = PERF_TYPE_RAW, .config = strtoull(name + 1, NULL, 16), .factor = 1};
        snprintf(event->name, sizeof(event->name), "r%" PRIx64, event->parts[0].config);
        memcpy(event->parts[0].papi_name, event->name, EVENT_NAME_MAX);
        return true;
}

bool generic_find(const char *name, struct event *event)
{
        if (strncasecmp(name, "perf::", strlen("perf::")) == 0)
                name += strlen("perf::");
        return find_row(generics, ARRAY_COUNT(generics), name, event) ||
               find_row(timers, ARRAY_COUNT(timers), name, event) || find_raw(name, event);
}

bool generic_find_preset(const char *name, struct event *event)
{
        for (size_t i = 0; i < ARRAY_COUNT(equivalents); i++) {
                if (strcasecmp(name, equivalents[i].preset) != 0)
                        continue;
                generic_find(equivalents[i].generic, event);
                snprintf(event->name, sizeof(event->name), "%s", equivalents[i].preset);
                event->preset = true;
                return true;
        }
        return false;
}

void generic_list(event_vec *events)
{
        for (size_t i = 0; i < ARRAY_COUNT(generics); i++)
                describe(&generics[i], vec_push(events));
}

void generic_suggest(struct suggestion *suggestion)
{
        for (size_t i = 0; i < ARRAY_COUNT(generics); i++) {
                suggestion_consider(suggestion, generics[i].name);
                if (generics[i].alias)
                        suggestion_consider(suggestion, generics[i].alias);
        }
        for (size_t i = 0; i < ARRAY_COUNT(timers); i++)
                suggestion_consider(suggestion, timers[i].name);
}
