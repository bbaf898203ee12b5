/* Records of a process that is running already. */
#include "psrun/proc/maps.h"

#include <inttypes.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "psprof/clock.h"
#include "psrun/proc/tasks.h"
#include "psrun/proc/thread_state.h"

static bool parse_area(const char *line, struct memory_area *area)
{
        struct mapping_record *mapping = &area->mapping;
        uint64_t end;
        char access[5] = "";
        unsigned major_number;
        unsigned minor_number;
        int path_at = 0;

        *mapping = (struct mapping_record){0};
        if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 " %n",
                   &mapping->start, &end, access, &mapping->file_offset, &major_number,
                   &minor_number, &mapping->inode, &path_at) != 7 ||
            end <= mapping->start)
                return false;
        mapping->size = end - mapping->start;
        mapping->device = makedev(major_number, minor_number);
        mapping->path = line + path_at;
        area->executable = access[2] == 'x';
        return true;
}

bool proc_maps_parse(const char *line, struct mapping_record *mapping)
{
        struct memory_area area;
        bool parsed = parse_area(line, &area);

        *mapping = area.mapping;
        return parsed && area.executable;
}

bool address_space_read(struct address_space *space, int32_t pid)
{
        if (!proc_read_file(pid, "maps", &space->text, ERROR_IGNORED))
                return false;
        for (char *rest = space->text.items, *line; (line = strsep(&rest, "\n"));)
                if (!parse_area(line, vec_push(&space->areas)))
                        space->areas.count--;
        return true;
}

void address_space_deinit(struct address_space *space)
{
        vec_deinit(&space->areas);
        vec_deinit(&space->text);
}

bool proc_read_memory(int32_t pid, uint64_t address, void *bytes, size_t size)
{
        return probe_memory(pid, address, bytes, size) == size;
}

bool proc_announce_mappings(int32_t pid, struct sink *sink, struct error *err)
{
        AUTO_VEC text_buffer text = {0};
        AUTO_VEC id_vec tids = {0};
        struct record record = {RECORD_MAPPING, pid, pid};

        if (!proc_read_file(pid, "maps", &text, err))
                return false;
        /* Once the main thread has ended, only the others show the mappings. */
        if (text.count == 0 && proc_list_threads(pid, &tids, err) && tids.count > 1 &&
            !proc_read_file(tids.items[tids.count - 1], "maps", &text, err))
                return false;
        for (char *rest = text.items, *line; (line = strsep(&rest, "\n"));)
                if (proc_maps_parse(line, &record.mapping))
                        sink_add(sink, &record);
        return true;
}

bool proc_announce_process(int32_t pid, struct sink *sink, struct error *err)
{
        uint64_t boot_epoch_ns = clock_read_ns(CLOCK_REALTIME) - clock_read_ns(CLOCK_BOOTTIME);
        AUTO_VEC id_vec tids = {0};
        struct task_stat status;

        if (!proc_list_threads(pid, &tids, err))
                return false;
        vec_each(tid, &tids) {
                if (!task_stat_read(pid, *tid, &status))
                        continue;
                sink_add(sink,
                         &(struct record){RECORD_THREAD_START, pid, *tid,
                                          .start.epoch_ns = boot_epoch_ns + status.start_boot_ns});
                sink_add(sink,
                         &(struct record){RECORD_THREAD_NAME, pid, *tid, .name = status.name});
        }
        return proc_announce_mappings(pid, sink, err);
}
