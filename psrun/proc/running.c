/* Telling the recorder of a process that is already running, from /proc. */
#include <stdlib.h>
#include <string.h>

#include "psprof/clock.h"
#include "psrun/proc/maps.h"
#include "psrun/proc/tasks.h"
#include "psrun/record/state.h"

struct mapping_target {
        struct tasks *tasks;
        int32_t pid;
        size_t count;
};

static void add_mapping(void *context, const struct mapping_record *mapping)
{
        struct mapping_target *target = context;

        tasks_map(target->tasks, target->pid, mapping);
        target->count++;
}

bool recorder_refresh_mappings(struct recorder *recorder, int32_t pid, struct error *err)
{
        struct mapping_target target = {&recorder->tasks, pid};
        AUTO_VEC id_vec tids = {0};

        if (!proc_maps_read(pid, add_mapping, &target, err))
                return false;
        /* Once the main thread has ended, only the others show the mappings. */
        if (target.count == 0 && proc_list_threads(pid, &tids, err) && tids.count > 1)
                return proc_maps_read(tids.items[tids.count - 1], add_mapping, &target, err);
        return true;
}

bool recorder_add_running_process(struct recorder *recorder, int32_t pid, struct error *err)
{
        AUTO_VEC id_vec tids = {0};

        if (!proc_list_threads(pid, &tids, err))
                return false;
        vec_each(tid, &tids) {
                struct task_stat status;

                if (!task_stat_read(pid, *tid, &status))
                        continue;

                struct thread *thread = tasks_live_thread(&recorder->tasks, pid, *tid);

                thread_set_name(thread, status.name);
                if (*tid == pid)
                        thread->process->born_epoch_ns = clock_read_ns(CLOCK_REALTIME) -
                                                         clock_read_ns(CLOCK_BOOTTIME) +
                                                         status.start_boot_ns;
        }
        return recorder_refresh_mappings(recorder, pid, err);
}
