/* Looking for generated code that no record has announced. */
#include "psrun/space/late_code.h"

#include "psprof/clock.h"
#include "psrun/proc/maps.h"
#include "psrun/space/jit.h"
#include "psrun/space/jit_dump.h"

#define PAGE_BYTES UINT64_C(4096)
/* After a search in vain. */
#define PAUSE_NS (100 * NS_PER_MS)

struct late_search {
        struct sink sink;
        struct tasks *tasks;
        struct process *process;
};

static void take_generated_code(struct sink *sink, const struct record *record)
{
        struct late_search *search = (struct late_search *)sink;
        const struct mapping_record *mapping = &record->mapping;
        uint64_t address = search->process->stray_address;

        if (record->kind != RECORD_MAPPING)
                return;
        if (jit_dump_is_named(mapping->path) ||
            ((!mapping->path[0] || text_starts_with(mapping->path, "[anon")) &&
             address - mapping->start < mapping->size &&
             !ranges_find(&search->process->mappings, address)))
                tasks_map(search->tasks, record->pid, mapping);
}

static bool is_named(const struct process *process, uint64_t address)
{
        if (process->anonymous)
                return jit_name_at(process->anonymous->jit, address);

        struct jit *trial = jit_create(process->pid, process->origin);
        bool found = jit_name_at(trial, address);

        jit_destroy(trial);
        return found;
}

bool late_code_find(struct tasks *tasks, struct process *process)
{
        struct late_search search = {{take_generated_code}, tasks, process};
        uint64_t address = process->stray_address;

        if (!address || process->live_threads.count == 0 ||
            ranges_find(&process->mappings, address) ||
            clock_now_ns() - process->searched_ns < PAUSE_NS)
                return false;
        proc_announce_mappings(process->pid, &search.sink, ERROR_IGNORED);
        if (!ranges_find(&process->mappings, address) && is_named(process, address))
                tasks_map(tasks, process->pid,
                          &(struct mapping_record){address & ~(PAGE_BYTES - 1), PAGE_BYTES, 0, ""});
        if (ranges_find(&process->mappings, address))
                return true;
        process->searched_ns = clock_now_ns();
        return false;
}
