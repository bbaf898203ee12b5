/* Gets the probes onto processes that are running already, or onto the whole machine.
 *
 * Threads start while others are being attached to, and may inherit all, some or none of the
 * events. So every thread that is not certain to have them all gets its own, until no such thread
 * is left, and the follower accepts a thread's samples from one attachment only. */
#include "psrun/source/perf/attacher.h"

#include <errno.h>
#include <sys/param.h>

#include "psprof/clock.h"
#include "psrun/proc/maps.h"
#include "psrun/proc/processes.h"

#define SETTLING_INTERVAL_NS (5 * NS_PER_MS)
#define FORK_DURATION_MAX_NS (100 * NS_PER_MS)
#define SETTLING_TIME_MAX_NS NS_PER_SECOND
#define FIRST_PASSES_MAX 20
#define WATCHING_INTERVAL_NS (100 * NS_PER_MS)

void attacher_deinit(struct attacher *attacher)
{
        vec_deinit(&attacher->unsettled);
}

/* A new thread takes its events some time before the kernel reports it, so one that is reported
 * after the attaching may still lack them, unless its creator was asleep. The doubt is dropped in
 * the end, or a chain of busy threads that each start the next would be attached to forever. */
static uint64_t end_of_doubt_ns(const struct unsettled_process *process, int32_t tid)
{
        struct task_stat status;
        bool awake = task_stat_read(process->pid, tid, &status) && status.state != 'S';
        uint64_t now_ns = clock_now_ns();

        return awake && now_ns < process->began_ns + SETTLING_TIME_MAX_NS
                       ? now_ns + FORK_DURATION_MAX_NS
                       : now_ns;
}

static bool attach_threads(struct attacher *attacher, struct unsettled_process *process,
                           struct error *err)
{
        AUTO_VEC id_vec tids = {0};

        process_list_threads(process->pid, &tids);
        attacher->read_rings(attacher->context);
        process->escaped = false;
        vec_each(tid, &tids) {
                struct followed_thread *thread = follower_find(attacher->follower, *tid);

                if (thread && thread->covered)
                        continue;
                if (!probes_attach(attacher->probes, *tid, false, err)) {
                        if (err->code != ESRCH)
                                return false;
                        /* It may have left a successor. An ended main thread stays listed. */
                        process->escaped |= *tid != process->pid;
                        if (clock_now_ns() < process->began_ns + SETTLING_TIME_MAX_NS)
                                process->certain_ns = MAX(process->certain_ns, clock_now_ns());
                        continue;
                }
                thread = follower_want(attacher->follower, process->pid, *tid, process->by_name);
                thread->root = *tid;
                thread->covered = true;
                thread->certain_ns = end_of_doubt_ns(process, *tid);
                process->certain_ns = MAX(process->certain_ns, thread->certain_ns);
        }
        return true;
}

/* On a busy machine a pass can outlast both short threads and the time allowed for settling. */
static bool attach_first(struct attacher *attacher, struct unsettled_process *process,
                         struct error *err)
{
        process->escaped = true;
        for (int pass = 0; pass < FIRST_PASSES_MAX && process->escaped; pass++) {
                process->began_ns = clock_now_ns();
                if (!attach_threads(attacher, process, err))
                        return false;
        }
        process->began_ns = clock_now_ns();
        return true;
}

static void want_threads(struct attacher *attacher, int32_t pid, bool by_name)
{
        AUTO_VEC id_vec tids = {0};

        process_list_threads(pid, &tids);
        vec_each(tid, &tids)
                follower_want(attacher->follower, pid, *tid, by_name);
}

static bool is_followed(const struct attacher *attacher, int32_t pid)
{
        AUTO_VEC id_vec tids = {0};

        process_list_threads(pid, &tids);
        vec_each(tid, &tids) {
                const struct followed_thread *thread = follower_find(attacher->follower, *tid);

                if (thread && thread->wanted)
                        return true;
        }
        return false;
}

/* /proc is read after the tracker has started, so that no mapping falls between the two. */
static bool adopt(struct attacher *attacher, int32_t pid, bool by_name, struct error *err)
{
        struct unsettled_process process = {.pid = pid, .by_name = by_name};

        if (!attacher->follower->machine_wide) {
                if (!attach_first(attacher, &process, err))
                        return false;
                /* One that is ending stays in /proc for a while after the record of its end. */
                if (by_name && !is_followed(attacher, pid))
                        return true;
                *vec_push(&attacher->unsettled) = process;
        }
        want_threads(attacher, pid, by_name);
        return proc_announce_process(pid, attacher->follower->sink, err);
}

static void adopt_all(struct attacher *attacher)
{
        AUTO_VEC id_vec pids = {0};
        struct error err;

        process_list(&pids);
        vec_each(pid, &pids)
                if (!adopt(attacher, *pid, false, &err) &&
                    (err.code == EACCES || err.code == EPERM))
                        sink_diagnose(attacher->follower->sink, 0, DIAG_MAPPINGS_UNREADABLE);
}

static bool adopt_found(void *attacher, int32_t pid, bool by_name, struct error *err)
{
        return is_followed(attacher, pid) || adopt(attacher, pid, by_name, err);
}

bool attacher_start(struct attacher *attacher, struct error *err)
{
        struct follower *follower = attacher->follower;
        const struct target *target = follower->target;

        /* Only by watching every CPU can a name be caught from the moment of its exec. */
        if (target->kind == TARGET_MACHINE || target->names.count)
                follower->machine_wide = probes_attach(attacher->probes, EVENT_ANY, false, err);
        if (target->kind == TARGET_MACHINE) {
                if (follower->machine_wide)
                        adopt_all(attacher);
                return follower->machine_wide;
        }
        attacher->finder = (struct finder){target,
                                           follower->sink,
                                           adopt_found,
                                           attacher,
                                           {DIAG_NAMED_NOT_MEASURED},
                                           {DIAG_NAME_SEARCH},
                                           .knows_heirs = true};
        return finder_start(&attacher->finder, err);
}

static void settle(struct attacher *attacher)
{
        size_t kept = 0;

        vec_each(process, &attacher->unsettled) {
                uint64_t look_ns = clock_now_ns();
                struct error err;

                if (!attach_threads(attacher, process, &err))
                        sink_diagnose(attacher->follower->sink, 0, DIAG_THREADS_NOT_MEASURED,
                                      err.message);
                else if (look_ns <= process->certain_ns)
                        attacher->unsettled.items[kept++] = *process;
        }
        attacher->unsettled.count = kept;
}

uint64_t attacher_update(struct attacher *attacher)
{
        settle(attacher);
        if (!attacher->follower->machine_wide)
                finder_update(&attacher->finder);
        return attacher->unsettled.count ? SETTLING_INTERVAL_NS : WATCHING_INTERVAL_NS;
}
