/* Counting events through the kernel, for a command, for running processes or for the machine. */
#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>

#include "psprof/clock.h"
#include "psrun/proc/processes.h"
#include "psrun/source/count/count_set.h"
#include "psrun/source/perf/cpus.h"

#define ATTACH_ATTEMPTS 20
#define WATCHING_INTERVAL_NS (100 * NS_PER_MS)
#define IDLE_INTERVAL_NS (2 * NS_PER_SECOND)

struct count {
        struct source source;
        const struct target *target;
        struct count_set set;
        struct source *tracker; /* class perf with no events, for the threads' names and order */
        id_vec named;           /* the processes attached to for their names */
        uint64_t next_search_ns;
        size_t first_thread_count;
        bool has_counted;
};

static void count_destroy(struct source *source)
{
        struct count *count = (struct count *)source;

        if (count->tracker)
                perf_source.destroy(count->tracker);
        count_set_deinit(&count->set);
        vec_deinit(&count->named);
        free(count);
}

static bool add_tracker(struct count *count, struct measurement *measurement, struct error *err)
{
        struct epoll_event filling = {.events = EPOLLIN};

        if (count->target->kind == TARGET_MACHINE)
                return error_set(err, "the whole machine is counted by CPU, not by thread or "
                                      "process; use --pid or --name, or sample instead");
        count->tracker = perf_source.create(measurement, count->target, count->set.recorder, err);
        return count->tracker && (epoll_ctl(count->set.wake_fd, EPOLL_CTL_ADD,
                                            count->tracker->wake_fd, &filling) == 0 ||
                                  error_errno(err, "epoll_ctl"));
}

static struct source *count_create(struct measurement *measurement, const struct target *target,
                                   struct recorder *recorder, struct error *err)
{
        if (target->kind == TARGET_PROCESSES && !process_check_target(target, err))
                return NULL;
        process_allow_many_descriptors();

        struct count *count = alloc_zeroed(1, sizeof(*count));

        count->target = target;
        if (!count_set_init(&count->set, measurement, recorder, target->per_thread, err) ||
            (target->per_thread && !add_tracker(count, measurement, err))) {
                count_destroy(&count->source);
                return NULL;
        }
        count->source = (struct source){.type = &count_source,
                                        .wake_fd = count->set.wake_fd,
                                        .interval_ns = target->kind == TARGET_PROCESSES
                                                               ? WATCHING_INTERVAL_NS
                                                               : IDLE_INTERVAL_NS};
        return &count->source;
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

/* Nothing tells whether a thread that began meanwhile has inherited counters. Closing them takes
 * away the inherited ones too, so the attaching is repeated until it meets no such thread. */
static bool attach_process(struct count *count, int32_t pid, struct error *err)
{
        AUTO_VEC id_vec tids = {0};
        struct error ignored;

        for (int attempt = 1;; attempt++) {
                process_list_threads(pid, &tids);
                if (!attach_threads(count, pid, &tids, err)) {
                        count_set_close(&count->set, pid, 0);
                        return false;
                }
                if (!has_new_threads(pid, &tids))
                        break;
                if (attempt == ATTACH_ATTEMPTS) {
                        recorder_remark(count->set.recorder, 0,
                                        "Threads kept starting while psrun attached, and a few may "
                                        "not be counted. Start the program under psrun instead.");
                        break;
                }
                count_set_close(&count->set, pid, 0);
        }
        recorder_add_running_process(count->set.recorder, pid, &ignored);
        return true;
}

static void follow_names(struct count *count)
{
        const string_vec *names = &count->target->names;
        uint64_t began_ns = clock_now_ns();
        AUTO_VEC id_vec pids = {0};
        size_t kept = 0;
        struct error err;

        vec_each(pid, &count->named) {
                if (process_is_named(*pid, names))
                        count->named.items[kept++] = *pid;
                else
                        count_set_close(&count->set, *pid, 0);
        }
        count->named.count = kept;
        process_list(&pids);
        vec_each(pid, &pids) {
                if (!process_is_named(*pid, names) || count_set_has_root(&count->set, *pid, 0))
                        continue;
                if (attach_process(count, *pid, &err))
                        *vec_push(&count->named) = *pid;
                else
                        recorder_remark(count->set.recorder, 0,
                                        "A process with a wanted name was not counted: %s.",
                                        err.message);
        }
        if (count->named.count > kept)
                count_set_enable(&count->set, count->set.enabled);
        recorder_remark(count->set.recorder, 0,
                        "New processes were found by searching /proc, so their first moments, and "
                        "very short ones, were not counted. Start the command under psrun to count "
                        "everything.");
        count->next_search_ns = process_next_search_ns(began_ns);
}

/* An inherited counter tells a thread's own count only at its end, which may never come here. So
 * every thread that the tracker finds gets counters of its own. */
static bool follow_threads(struct count *count, struct error *err)
{
        struct count_set *set = &count->set;
        bool attached = true;
        bool added = false;

        for (size_t i = 0; i < recorder_thread_count(set->recorder); i++) {
                struct thread_summary thread = recorder_thread(set->recorder, i);
                struct counters_request alone = {thread.tid, EVENT_ANY, REACH_SELF};

                if (thread.ended)
                        count_set_close(set, thread.pid, thread.tid);
                if (thread.ended || !attached || count_set_has_root(set, thread.pid, thread.tid))
                        continue;
                attached = count_set_add_root(set, thread.pid, alone, err) || err->code == ESRCH;
                added = true;
        }
        if (added)
                count_set_enable(set, set->enabled);
        if (recorder_thread_count(set->recorder) > count->first_thread_count && count->has_counted)
                recorder_remark(set->recorder, 0,
                                "Threads that began after psrun attached were counted from up to "
                                "0.1 s after their start. Totals without -f and -p miss nothing.");
        return attached;
}

static bool attach(struct count *count, struct error *err)
{
        AUTO_VEC cpu_vec cpus = {0};

        if (count->tracker) {
                count->first_thread_count = recorder_thread_count(count->set.recorder);
                return follow_threads(count, err);
        }
        if (count->target->kind == TARGET_MACHINE)
                cpus_list_online(&cpus);
        vec_each(cpu, &cpus)
                if (!count_set_add_root(&count->set, 0, (struct counters_request){EVENT_ANY, *cpu},
                                        err))
                        return false;
        vec_each(pid, &count->target->pids)
                if (!count_set_has_root(&count->set, *pid, 0) && !attach_process(count, *pid, err))
                        return error_wrap(err, "cannot attach to process %d", *pid);
        if (count->target->names.count)
                follow_names(count);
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
        struct counters_request command = {child, EVENT_ANY, REACH_DESCENDANTS,
                                           .start_at_exec = enabled,
                                           .report_ends = count->target->per_thread};

        if (count->tracker && !perf_source.start(count->tracker, child, enabled, err))
                return false;
        count->has_counted = enabled;
        if (child)
                return count_set_add_root(&count->set, child, command, err);
        if (!attach(count, err))
                return false;
        count_set_enabled(source, enabled);
        return true;
}

static bool count_drain(struct source *source)
{
        struct count *count = (struct count *)source;
        struct error err;

        if (count->tracker)
                perf_source.drain(count->tracker);
        if (count->tracker && count->target->kind == TARGET_PROCESSES &&
            !follow_threads(count, &err))
                recorder_remark(count->set.recorder, 0, "Some threads were not counted: %s.",
                                err.message);
        if (!count->tracker && count->target->names.count &&
            clock_now_ns() >= count->next_search_ns)
                follow_names(count);
        if (count->has_counted)
                count_set_record(&count->set);
        return !process_target_is_gone(count->target);
}

static void count_reset(struct source *source)
{
        count_set_reset(&((struct count *)source)->set);
}

static bool has_unreported_threads(const struct count *count)
{
        for (size_t i = 0; i < recorder_thread_count(count->set.recorder); i++) {
                struct thread_summary thread = recorder_thread(count->set.recorder, i);

                if (!thread.ended && !count_set_has_root(&count->set, thread.pid, thread.tid))
                        return true;
        }
        return false;
}

static void count_finish(struct source *source)
{
        struct count *count = (struct count *)source;

        count_set_enable(&count->set, false);
        if (count->tracker)
                perf_source.finish(count->tracker);
        if (count->has_counted)
                count_set_record(&count->set);
        if (count->tracker && count->target->kind == TARGET_COMMAND &&
            has_unreported_threads(count))
                recorder_remark(count->set.recorder, 0,
                                "Some threads outlived the counting. The kernel separates a "
                                "thread's counts only when it ends, so theirs are with the "
                                "command's first thread. Count until they end.");
}

const struct source_type count_source = {
        .create = count_create,
        .start = count_start,
        .set_enabled = count_set_enabled,
        .drain = count_drain,
        .reset = count_reset,
        .finish = count_finish,
        .destroy = count_destroy,
};
