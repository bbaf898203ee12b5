/* The source of wall-clock samples: a watch on each thread, for the time that it spends off the
 * CPU. A source of the CPU clock beside it samples the threads that run, and its records tell which
 * processes are to be watched. */
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "psprof/clock.h"
#include "psrun/proc/tasks.h"
#include "psrun/source/wall/watch.h"

#define DISCOVERY_GAP_NS (5 * NS_PER_MS)
#define INTERVAL_MAX_NS (250 * NS_PER_MS)
/* By this long after a thread's end, the CPU clock's source has given all its samples. */
#define LAST_SAMPLES_NS (500 * NS_PER_MS)
/* With many threads, the looks get rarer so as to take at most this part of a CPU. */
#define CPU_SHARE_DIVISOR 10
/* Where no CPU is free, each look stops a thread. Then they take this part, or come this seldom. */
#define CROWDED_SHARE_DIVISOR 200
#define CROWDED_INTERVAL_NS (10 * NS_PER_MS)
/* A thread that lives for fewer looks is brief. Such threads may lack this part of all the time, or
 * this much, without a note. */
#define BRIEF_LOOKS 20
#define UNSEEN_SHARE_DIVISOR 10
#define UNSEEN_MIN_NS (50 * NS_PER_MS)
/* A look that comes after so many intervals is late. */
#define LATE_LOOKS 4

struct wall {
        struct source source; /* its interval is the gap between looks */
        struct watcher watcher;
        TABLE(int32_t) pids;
        TABLE(struct watch) watches;
        bool enabled;
        uint64_t enabled_ns;
        uint64_t next_look_ns;
        uint64_t next_discovery_ns;
        bool knows_runnable;
        /* Of this interval: */
        uint64_t sampled_ns;
        int64_t unseen_ns;  /* of brief threads' lives */
        uint64_t missed_ns; /* of the others', between late looks */
};

static void drop_watches(struct wall *wall)
{
        vec_each(watch, &wall->watches)
                watch_deinit(watch);
        table_deinit(&wall->watches.table);
}

static void wall_destroy(struct source *source)
{
        struct wall *wall = (struct wall *)source;

        vec_deinit(&wall->watcher.stacks[0]);
        vec_deinit(&wall->watcher.stacks[1]);
        socket_names_deinit(&wall->watcher.sockets);
        table_deinit(&wall->pids.table);
        drop_watches(wall);
        free(wall);
}

static struct source *wall_create(struct measurement *measurement, const struct target *target,
                                  struct sink *sink, struct error *err)
{
        (void)target;
        if (!proc_is_ours()) {
                error_set(err,
                          "/proc does not show the processes of this PID namespace, and --wall "
                          "needs it; mount one that does, as unshare --mount-proc would");
                return NULL;
        }

        struct wall *wall = alloc_zeroed(1, sizeof(*wall));
        uint64_t period_ns = measurement->events.items[0].period;
        struct schedule own;

        wall->knows_runnable = !probe_schedule(getpid(), getpid(), &own) || own.turns > 0;
        wall->source = (struct source){&wall_source, -1, period_ns};
        wall->watcher = (struct watcher){sink, period_ns, measurement->stacks,
                                         measurement->class == CLASS_ITIMER};
        wall->pids.table = table_of_keys(int32_t);
        wall->watches.table = table_empty(2 * sizeof(int32_t), sizeof(struct watch));
        return &wall->source;
}

static bool wall_start(struct source *source, int32_t child, bool enabled, struct error *err)
{
        struct wall *wall = (struct wall *)source;

        (void)child, (void)err;
        wall->enabled = enabled;
        wall->enabled_ns = clock_now_ns();
        wall->watcher.enabled_boot_ns = clock_read_ns(CLOCK_BOOTTIME);
        return true;
}

static struct watch *find_watch(const struct wall *wall, const struct record *record)
{
        return table_find(&wall->watches.table, (int32_t[]){record->pid, record->tid});
}

static void wall_annotate(struct source *source, struct record *record)
{
        struct wall *wall = (struct wall *)source;
        struct sample_record *sample = &record->sample;
        struct watch *watch = wall->watcher.holders.count ? find_watch(wall, record) : NULL;

        if (watch && !sample->labels[LABEL_STATE] && !sample->repeats && !sample->since_ns)
                sample->waits.held_lock = holder_lock_at(&wall->watcher.holders, &watch->holder,
                                                         record->time_ns ?: clock_now_ns());
}

/* A thread whose start is told need not wait for the next discovery. */
static void begin_thread(struct wall *wall, const struct record *record)
{
        bool added;

        if (!wall->enabled || record->time_ns < wall->enabled_ns || record->start.epoch_ns ||
            !table_find(&wall->pids.table, &record->pid))
                return;

        struct watch *watch =
                table_insert(&wall->watches.table, (int32_t[]){record->pid, record->tid}, &added);

        if (added)
                watch->born_ns = record->time_ns;
}

/* A process is watched once its mappings are known, or inherited. */
static void wall_observe(struct source *source, const struct record *record)
{
        struct wall *wall = (struct wall *)source;

        if (record->kind == RECORD_MAPPING ||
            (record->kind == RECORD_THREAD_START &&
             table_find(&wall->pids.table, &record->start.parent_pid)))
                table_insert(&wall->pids.table, &record->pid, NULL);
        if (record->kind == RECORD_THREAD_START)
                begin_thread(wall, record);

        struct watch *watch = find_watch(wall, record);

        if (watch && record->kind == RECORD_SAMPLE) {
                watch->samples += record->sample.weight.samples;
                wall->sampled_ns += record->sample.weight.samples * wall->watcher.period_ns;
                if (!record->sample.labels[LABEL_STATE])
                        watch_observe(&wall->watcher, watch, record);
        }
        if (watch && record->kind == RECORD_THREAD_END)
                watch->died_ns = record->time_ns;
        if (watch && (record->kind == RECORD_THREAD_END || record->kind == RECORD_EXEC))
                watch->end_was_told = record->kind == RECORD_THREAD_END;
}

static void discover(struct wall *wall)
{
        AUTO_VEC id_vec tids = {0};

        for (size_t i = wall->pids.count; i-- > 0;) {
                int32_t pid = wall->pids.items[i];

                tids.count = 0;
                if (!proc_list_threads(pid, &tids, ERROR_IGNORED))
                        table_remove(&wall->pids.table, &pid);
                /* Only a look removes a watch. */
                vec_each(tid, &tids)
                        if (wall->enabled)
                                table_insert(&wall->watches.table, (int32_t[]){pid, *tid}, NULL);
        }
}

static void settle(struct wall *wall, struct watch *watch)
{
        uint64_t life_ns = watch->born_ns ? saturating_sub(watch->died_ns, watch->born_ns) : 0;

        watch_settle(&wall->watcher, watch);
        if (life_ns && life_ns < BRIEF_LOOKS * wall->source.interval_ns)
                wall->unseen_ns += (int64_t)(life_ns - watch->samples * wall->watcher.period_ns);
        else
                wall->missed_ns += watch_take_missed_ns(&wall->watcher, watch);
}

/* A diagnostic cannot be taken back, so this waits for the end of the run or of an interval. */
static void wall_conclude(struct source *source)
{
        struct wall *wall = (struct wall *)source;
        uint64_t allowed_ns = MAX(UNSEEN_MIN_NS, wall->sampled_ns / (UNSEEN_SHARE_DIVISOR - 1));

        vec_each(watch, &wall->watches)
                if (!watch->ended)
                        wall->missed_ns += watch_take_late_ns(watch);
        if (!wall->knows_runnable)
                sink_diagnose(wall->watcher.sink, 0, DIAG_RUNNABLE_UNKNOWN);
        if (wall->unseen_ns > (int64_t)allowed_ns)
                sink_diagnose(wall->watcher.sink, 0, DIAG_THREADS_BRIEF);
        if (wall->missed_ns > allowed_ns)
                sink_diagnose(wall->watcher.sink, 0, DIAG_LOOKS_LATE);
        wall->sampled_ns = wall->missed_ns = 0;
        wall->unseen_ns = 0;
}

static void look_at_locks(struct wall *wall)
{
        struct holders *holders = &wall->watcher.holders;

        vec_each(watch, &wall->watches)
                if (!watch->ended && watch->still_blocked)
                        holders_add_waiter(holders, watch->pid, watch->tid, watch->awaited.futex,
                                           watch->schedule.turns);
        holders_read(holders);
        vec_each(watch, &wall->watches)
                if (!watch->ended && !watch->still_blocked)
                        holder_weigh(holders, &watch->holder);
}

static void look(struct wall *wall)
{
        wall->watcher.late_gap_ns = LATE_LOOKS * wall->source.interval_ns;
        for (size_t i = wall->watches.count; i-- > 0;) {
                struct watch *watch = &wall->watches.items[i];

                if (!watch->ended) {
                        watch_look(&wall->watcher, watch);
                } else if (clock_now_ns() - watch->looked_ns > LAST_SAMPLES_NS) {
                        settle(wall, watch);
                        watch_deinit(watch);
                        table_remove(&wall->watches.table, (int32_t[]){watch->pid, watch->tid});
                }
        }
        look_at_locks(wall);
}

static bool wall_drain(struct source *source)
{
        struct wall *wall = (struct wall *)source;
        uint64_t now_ns = clock_now_ns();

        if (now_ns < wall->next_look_ns)
                return true;

        uint64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        uint64_t runnable_ns = wall->watcher.runnable_ns;

        if (now_ns >= wall->next_discovery_ns || (wall->enabled && wall->watches.count == 0)) {
                discover(wall);
                wall->next_discovery_ns = now_ns + DISCOVERY_GAP_NS;
        }
        if (wall->enabled)
                look(wall);

        uint64_t cost_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
        uint64_t gap_ns = cost_ns * CPU_SHARE_DIVISOR;

        if (wall->watcher.runnable_ns - runnable_ns > cost_ns / 2)
                gap_ns = MAX(gap_ns, MIN(cost_ns * CROWDED_SHARE_DIVISOR, CROWDED_INTERVAL_NS));
        /* Smoothed, so that one costly look, such as the first at a library, leaves no hole. */
        gap_ns = (7 * source->interval_ns + MIN(gap_ns, INTERVAL_MAX_NS)) / 8;
        source->interval_ns = MAX(gap_ns, wall->watcher.period_ns);
        wall->next_look_ns = now_ns + source->interval_ns * 3 / 4;
        return true;
}

/* A new interval has no samples to repeat, and none of the threads that had ended. */
static void wall_reset(struct source *source)
{
        vec_each(watch, &((struct wall *)source)->watches) {
                watch->still_blocked = false;
                watch->ended |= watch->end_was_told;
                watch->begun &= !watch->ended;
        }
}

static void wall_set_enabled(struct source *source, bool enabled)
{
        struct wall *wall = (struct wall *)source;

        if (enabled == wall->enabled)
                return;
        wall->enabled = enabled;
        wall->enabled_ns = clock_now_ns();
        wall->watcher.enabled_boot_ns = clock_read_ns(CLOCK_BOOTTIME);
        if (enabled) {
                drop_watches(wall);
                discover(wall);
        }
        look(wall);
}

static void wall_finish(struct source *source)
{
        struct wall *wall = (struct wall *)source;

        if (!wall->enabled)
                return;
        look(wall);
        vec_each(watch, &wall->watches)
                settle(wall, watch);
        wall_conclude(source);
}

const struct source_type wall_source = {
        .create = wall_create,
        .start = wall_start,
        .set_enabled = wall_set_enabled,
        .drain = wall_drain,
        .finish = wall_finish,
        .destroy = wall_destroy,
        .conclude = wall_conclude,
        .reset = wall_reset,
        .annotate = wall_annotate,
        .observe = wall_observe,
};
