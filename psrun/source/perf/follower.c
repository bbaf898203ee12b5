/* Follows threads through the kernel's records, and gives the sink those that are wanted. */
#include "psrun/source/perf/follower.h"

#include <errno.h>
#include <sched.h>

#include "psrun/proc/maps.h"
#include "psrun/proc/processes.h"

void follower_init(struct follower *follower, struct sink *sink, const struct target *target)
{
        *follower = (struct follower){
                .sink = sink, .target = target, .others_hidden = process_others_are_hidden()};
        follower->threads = table_empty(sizeof(int32_t), sizeof(struct followed_thread));
}

void follower_deinit(struct follower *follower)
{
        table_deinit(&follower->threads);
}

struct followed_thread *follower_find(const struct follower *follower, int32_t tid)
{
        return table_find(&follower->threads, &tid);
}

static struct followed_thread *meet(struct follower *follower, int32_t pid, int32_t tid)
{
        bool added;
        struct followed_thread *thread = table_insert(&follower->threads, &tid, &added);

        if (added) {
                follower->threads_seen++;
                thread->pid = pid;
                thread->wanted = follower->target->names.count == 0;
                vec_each(listed, &follower->target->pids)
                        thread->wanted |= *listed == pid;
        }
        return thread;
}

struct followed_thread *follower_want(struct follower *follower, int32_t pid, int32_t tid,
                                      bool by_name)
{
        struct followed_thread *thread = meet(follower, pid, tid);

        if (!thread->wanted) {
                thread->wanted = true;
                thread->by_name = by_name;
        }
        return thread;
}

static void tell(const struct follower *follower, const struct followed_thread *thread,
                 struct record record)
{
        record.pid = thread->pid;
        record.tid = thread->tid;
        if (thread->wanted)
                sink_add(follower->sink, &record);
}

static void add_start(struct follower *follower, const struct record *record)
{
        const struct followed_thread *known = follower_find(follower, record->tid);
        const struct followed_thread *found = follower_find(follower, record->start.parent_tid);
        struct followed_thread parent = found ? *found : (struct followed_thread){0};

        if (known && known->pid != record->pid) {
                table_remove(&follower->threads, &record->tid);
                known = NULL;
        }

        struct followed_thread *thread = meet(follower, record->pid, record->tid);

        if (!known) {
                thread->root = parent.root;
                thread->covered = parent.covered && record->time_ns > parent.certain_ns;
                thread->wanted |= parent.wanted;
                thread->by_name = parent.by_name;
        }
        tell(follower, thread, *record);
}

static void add_end(struct follower *follower, struct followed_thread *thread, uint64_t time_ns)
{
        int32_t tid = thread->tid;
        /* The kernel takes a thread's events away, and reports that as its end, when an exec makes
         * it privileged. That is just before the program would be mapped. */
        bool hidden = thread->awaits_mapping && follower->last_loss_ns < thread->exec_ns;

        if (hidden && follower->machine_wide)
                return;
        if (hidden && thread->wanted)
                sink_diagnose(follower->sink, 0, DIAG_HIDDEN_PROGRAM, thread->name);
        tell(follower, thread, (struct record){RECORD_THREAD_END, .time_ns = time_ns});
        table_remove(&follower->threads, &tid);
}

static void want_by_name(struct follower *follower, struct followed_thread *thread,
                         const char *path)
{
        if (thread->wanted || !name_is_listed(&follower->target->names, path))
                return;
        thread->wanted = thread->by_name = true;
        tell(follower, thread, (struct record){RECORD_THREAD_START});
        tell(follower, thread, (struct record){RECORD_EXEC, .name = thread->name});
}

static void add_exec(struct follower *follower, struct followed_thread *thread,
                     const struct record *record)
{
        snprintf(thread->name, sizeof(thread->name), "%s", record->name);
        thread->awaits_mapping = true;
        thread->exec_ns = record->time_ns;
        if (thread->by_name && !name_is_listed(&follower->target->names, record->name)) {
                tell(follower, thread, (struct record){RECORD_PROCESS_END});
                thread->wanted = false;
        }
        tell(follower, thread, *record);
        want_by_name(follower, thread, record->name);
}

static void add_mapping(struct follower *follower, struct followed_thread *thread,
                        const struct record *record)
{
        /* The first file is the executable, whose name the kernel's own may be a stub of. */
        if (thread->awaits_mapping && record->mapping.path[0] == '/') {
                thread->awaits_mapping = false;
                want_by_name(follower, thread, record->mapping.path);
        }
        tell(follower, thread, *record);
}

static void add_sample(struct follower *follower, const struct record *record, int32_t root)
{
        /* A thread is still sampled for a moment after its end, when it must not be met again. */
        struct followed_thread *thread = follower_find(follower, record->tid);

        if (!thread) {
                if (follower->target->names.count == 0)
                        sink_add(follower->sink, record);
        } else if (thread->wanted && (!thread->root || thread->root == root)) {
                sink_add(follower->sink, record);
        }
}

/* With no ID here: the idle task, a thread in its last moments, or one of another namespace. */
static void add_nameless(struct follower *follower, struct record *record)
{
        if (record->kind != RECORD_SAMPLE || follower->target->kind != TARGET_MACHINE)
                return;
        record->sample.outside = follower->others_hidden && record->pid == 0;
        record->pid = record->tid = 0;
        sink_add(follower->sink, record);
}

void follower_add(struct follower *follower, struct record *record, int32_t root)
{
        if (record->pid <= 0 || record->tid <= 0) {
                add_nameless(follower, record);
        } else if (record->kind == RECORD_SAMPLE) {
                add_sample(follower, record, root);
        } else if (record->kind == RECORD_THREAD_START) {
                add_start(follower, record);
        } else {
                struct followed_thread *thread = meet(follower, record->pid, record->tid);

                if (record->kind == RECORD_THREAD_END)
                        add_end(follower, thread, record->time_ns);
                else if (record->kind == RECORD_EXEC)
                        add_exec(follower, thread, record);
                else if (record->kind == RECORD_MAPPING)
                        add_mapping(follower, thread, record);
                else
                        tell(follower, thread, *record);
        }
}

void follower_recover(struct follower *follower)
{
        for (size_t i = follower->threads.count; i-- > 0;) {
                struct followed_thread *thread = table_at(&follower->threads, i);
                int32_t tid = thread->tid;

                thread->awaits_mapping = false;
                if (sched_getscheduler(tid) < 0 && errno == ESRCH) {
                        tell(follower, thread, (struct record){RECORD_THREAD_END});
                        table_remove(&follower->threads, &tid);
                } else if (thread->wanted && tid == thread->pid) {
                        proc_announce_mappings(tid, follower->sink, ERROR_IGNORED);
                }
        }
}
