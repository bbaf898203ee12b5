/* Counting events through the kernel: for a command, running processes, a region or the machine.
 * For counts by thread, the session has class perf track the threads, and this watches its records.
 */
#include <errno.h>
#include <stdlib.h>

#include "psrun/proc/cpus.h"
#include "psrun/proc/maps.h"
#include "psrun/proc/processes.h"
#include "psrun/source/count/count_set.h"
#include "psrun/source/count/exec_watch.h"
#include "psrun/source/finder.h"

#define ATTACH_ATTEMPTS 20
#define WATCHING_INTERVAL_NS (100 * NS_PER_MS)
#define IDLE_INTERVAL_NS (2 * NS_PER_SECOND)
/* /proc rounds CPU times to ticks of 10 ms. */
#define CPU_TIME_ERROR_NS (30 * NS_PER_MS)

struct thread_id {
        int32_t pid;
        int32_t tid;
};

/* A process that was attached to for its name, as it was when its counters last moved. */
struct named_process {
        int32_t pid;
        uint64_t enabled_ns;
        uint64_t cpu_ns;
};

struct count {
        struct source source;
        struct measurement *measurement;
        const struct target *target;
        struct count_set set;
        struct finder finder;
        struct exec_watch exec_watch; /* for totals, where the session tracks no threads */
        VEC(struct named_process) named;
        TABLE(struct thread_id) threads; /* for counts by thread: the live ones */
        bool has_counted;
};

static void count_destroy(struct source *source)
{
        struct count *count = (struct count *)source;

        exec_watch_deinit(&count->exec_watch);
        count_set_deinit(&count->set);
        vec_deinit(&count->named);
        table_deinit(&count->threads.table);
        free(count);
}

/* A child may have a wanted name too, and must not be counted both by itself and with its parent.
 */
static bool attach_threads(struct count *count, int32_t pid, const id_vec *tids, struct error *err)
{
        enum counters_reach reach = count->target->names.count ? REACH_THREADS : REACH_DESCENDANTS;

        vec_each(tid, tids)
                if (!count_set_add_root(&count->set, pid,
                                        (struct counters_request){*tid, EVENT_ANY, reach}, err) &&
                    err->code != ESRCH)
                        return false;
        return true;
}

static bool has_new_threads(int32_t pid, const id_vec *before)
{
        AUTO_VEC id_vec now = {0};

        process_list_threads(pid, &now);
        vec_each(tid, &now)
                if (!id_is_listed(before, *tid))
                        return true;
        return false;
}

/* Nothing tells whether a thread that began meanwhile has inherited counters, and unlike samples,
 * counts cannot be told apart afterwards. Closing counters takes away the inherited ones too, so
 * the attaching is repeated until it meets no such thread. */
static bool attach_process(void *context, int32_t pid, bool by_name, struct error *err)
{
        struct count *count = context;
        AUTO_VEC id_vec tids = {0};

        if (count_set_has_root(&count->set, pid, 0))
                return true;
        for (int attempt = 1;; attempt++) {
                process_list_threads(pid, &tids);
                if (!attach_threads(count, pid, &tids, err)) {
                        count_set_close(&count->set, pid, 0);
                        return false;
                }
                if (!has_new_threads(pid, &tids))
                        break;
                if (attempt == ATTACH_ATTEMPTS) {
                        sink_diagnose(count->set.sink, 0, DIAG_COUNT_ATTACH_RACE);
                        break;
                }
                count_set_close(&count->set, pid, 0);
        }
        if (by_name) {
                *vec_push(&count->named) = (struct named_process){pid, .enabled_ns = UINT64_MAX};
                count_set_enable(&count->set, count->set.enabled);
        }
        proc_announce_process(pid, count->set.sink, ERROR_IGNORED);
        return true;
}

/* The exec of a setuid, setgid or unreadable program leaves them standing while it works. */
static bool has_lost_counters(const struct count *count, struct named_process *process)
{
        uint64_t enabled_ns = count_set_enabled_ns(&count->set, process->pid);
        struct task_stat stat;

        if (!task_stat_read(process->pid, 0, &stat))
                return false;

        uint64_t cpu_ns = stat.own_cpu.user_ns + stat.own_cpu.system_ns;

        if (enabled_ns != process->enabled_ns || !count->set.enabled)
                *process = (struct named_process){process->pid, enabled_ns, cpu_ns};
        return cpu_ns > process->cpu_ns + CPU_TIME_ERROR_NS;
}

/* The next search attaches anew to one that still has a wanted name, or says why it cannot. */
static void review_named(struct count *count)
{
        size_t kept = 0;

        vec_each(process, &count->named) {
                if (process_is_named(process->pid, &count->target->names) &&
                    !has_lost_counters(count, process))
                        count->named.items[kept++] = *process;
                else
                        count_set_close(&count->set, process->pid, 0);
        }
        count->named.count = kept;
}

static struct source *count_create(struct measurement *measurement, const struct target *target,
                                   struct sink *sink, struct error *err)
{
        bool attaches = target->kind == TARGET_PROCESSES;

        if (attaches && !process_check_target(target, err))
                return NULL;
        process_allow_many_descriptors();

        struct count *count = alloc_zeroed(1, sizeof(*count));

        count->measurement = measurement;
        count->target = target;
        count->finder = (struct finder){target,
                                        sink,
                                        attach_process,
                                        count,
                                        {DIAG_NAMED_NOT_COUNTED},
                                        {DIAG_COUNT_NAME_SEARCH}};
        count->threads.table = table_of_keys(struct thread_id);
        if (!count_set_init(&count->set, measurement, sink,
                            target->per_thread || target->kind == TARGET_REGION, err)) {
                count_destroy(&count->source);
                return NULL;
        }
        count->source = (struct source){&count_source, count->set.wake_fd,
                                        attaches ? WATCHING_INTERVAL_NS : IDLE_INTERVAL_NS};
        return &count->source;
}

static void end_thread(struct count *count, struct thread_id thread)
{
        if (table_remove(&count->threads.table, &thread) && count->target->kind == TARGET_PROCESSES)
                count_set_close(&count->set, thread.pid, thread.tid);
}

static void count_observe(struct source *source, const struct record *record)
{
        struct count *count = (struct count *)source;
        struct thread_id thread = {record->pid, record->tid};
        bool is_exec = record->kind == RECORD_EXEC;

        if (!count->target->per_thread)
                return;
        for (size_t i = count->threads.count;
             (is_exec || record->kind == RECORD_PROCESS_END) && i-- > 0;) {
                struct thread_id other = count->threads.items[i];

                if (other.pid == thread.pid && !(is_exec && other.tid == thread.tid))
                        end_thread(count, other);
        }
        if (record->kind == RECORD_THREAD_START || is_exec)
                table_insert(&count->threads.table, &thread, NULL);
        else if (record->kind == RECORD_THREAD_END)
                end_thread(count, thread);
}

/* An inherited counter tells a thread's own count only at its end, which may never come here. So
 * every thread of an attached process gets counters of its own. */
static bool follow_threads(struct count *count, struct error *err)
{
        struct count_set *set = &count->set;
        bool attached = true;
        bool added = false;

        vec_each(thread, &count->threads) {
                struct counters_request alone = {thread->tid, EVENT_ANY, REACH_SELF};

                if (!attached || count_set_has_root(set, thread->pid, thread->tid))
                        continue;
                attached = count_set_add_root(set, thread->pid, alone, err) || err->code == ESRCH;
                added = true;
        }
        if (added)
                count_set_enable(set, set->enabled);
        if (added && count->has_counted)
                sink_diagnose(set->sink, 0, DIAG_COUNT_LATE_THREADS);
        return attached;
}

static bool attach(struct count *count, struct error *err)
{
        AUTO_VEC cpu_vec cpus = {0};

        if (count->target->kind == TARGET_PROCESSES)
                return count->target->per_thread ? follow_threads(count, err)
                                                 : finder_start(&count->finder, err);
        cpus_list_online(&cpus);
        vec_each(cpu, &cpus)
                if (!count_set_add_root(&count->set, 0, (struct counters_request){EVENT_ANY, *cpu},
                                        err))
                        return false;
        return true;
}

static void count_set_enabled(struct source *source, bool enabled)
{
        struct count *count = (struct count *)source;

        count->has_counted |= enabled;
        count_set_enable(&count->set, enabled);
}

static bool count_start(struct source *source, int32_t child, bool enabled, struct error *err)
{
        struct count *count = (struct count *)source;
        const struct target *target = count->target;
        struct counters_request command = {child, EVENT_ANY, REACH_DESCENDANTS,
                                           .start_at_exec = enabled,
                                           .report_ends = target->per_thread};
        struct counters_request region = {target->region_tid, EVENT_ANY, REACH_SELF};

        if (child || target->kind == TARGET_REGION) {
                count->has_counted = enabled;
                return count_set_add_root(&count->set, child ?: target->region_pid,
                                          child ? command : region, err);
        }
        if (!attach(count, err))
                return false;
        if (!target->per_thread)
                exec_watch_start(&count->exec_watch, count->measurement, target, &count->set);
        count_set_enabled(source, enabled);
        return true;
}

static bool count_drain(struct source *source)
{
        struct count *count = (struct count *)source;
        bool has_searched = !count->target->per_thread && finder_update(&count->finder);
        struct error err;

        exec_watch_drain(&count->exec_watch);
        if (count->target->per_thread && count->target->kind == TARGET_PROCESSES &&
            !follow_threads(count, &err))
                sink_diagnose(count->set.sink, 0, DIAG_THREADS_NOT_COUNTED, err.message);
        if (count->has_counted)
                count_set_record(&count->set);
        if (has_searched)
                review_named(count);
        return !process_target_is_gone(count->target);
}

static void count_reset(struct source *source)
{
        count_set_reset(&((struct count *)source)->set);
}

static void count_finish(struct source *source)
{
        struct count *count = (struct count *)source;

        count_set_enable(&count->set, false);
        exec_watch_drain(&count->exec_watch);
        if (count->has_counted)
                count_set_record(&count->set);
        vec_each(thread, &count->threads)
                if (count->target->kind == TARGET_COMMAND &&
                    !count_set_has_root(&count->set, thread->pid, thread->tid))
                        sink_diagnose(count->set.sink, 0, DIAG_COUNT_THREADS_OUTLIVED);
}

static void count_list_switches(const struct source *source, descriptor_vec *switches)
{
        vec_each(root, &((const struct count *)source)->set.roots)
                vec_each(counter, &root->counters)
                        *vec_push(switches) = counter->fd;
}

const struct source_type count_source = {
        .create = count_create,
        .start = count_start,
        .set_enabled = count_set_enabled,
        .drain = count_drain,
        .reset = count_reset,
        .finish = count_finish,
        .destroy = count_destroy,
        .observe = count_observe,
        .list_switches = count_list_switches,
};
