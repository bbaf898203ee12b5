/* The source of wall-clock samples: a CPU clock's source for the threads that run, and a watch on
 * each thread for the rest of its time. */
#include <stdlib.h>
#include <string.h>

#include "psprof/clock.h"
#include "psprof/table.h"
#include "psrun/record/polling.h"
#include "psrun/source/source.h"
#include "psrun/source/wall/watch.h"

#define DISCOVERY_GAP_NS (5 * NS_PER_MS)
#define INTERVAL_MAX_NS (250 * NS_PER_MS)
/* By this long after a thread's end, the inner source has given all its samples. */
#define LAST_SAMPLES_NS (500 * NS_PER_MS)
/* With many threads, the looks get rarer so as to take at most this part of a CPU. */
#define CPU_SHARE_DIVISOR 10

struct wall {
        struct source source;
        struct source *inner;
        struct measurement measurement; /* the inner source's */
        struct watcher watcher;
        id_vec pids;
        struct table watches;
        bool enabled;
        uint64_t look_gap_ns;
        uint64_t next_look_ns;
        uint64_t next_discovery_ns;
};

static void wall_destroy(struct source *source)
{
        struct wall *wall = (struct wall *)source;

        if (wall->inner)
                wall->inner->type->destroy(wall->inner);
        vec_deinit(&wall->measurement.events);
        vec_deinit(&wall->watcher.stack);
        vec_deinit(&wall->pids);
        table_deinit(&wall->watches);
        free(wall);
}

static void mirror_inner(struct wall *wall)
{
        uint64_t inner_ns = wall->inner->interval_ns;

        wall->source.wake_fd = wall->inner->wake_fd;
        wall->source.environment = wall->inner->environment;
        wall->source.interval_ns = inner_ns < wall->look_gap_ns ? inner_ns : wall->look_gap_ns;
}

static struct source *wall_create(struct measurement *measurement, const struct target *target,
                                  struct recorder *recorder, struct error *err)
{
        static const struct source_type *const types[] = {[CLASS_PAPI] = &papi_source,
                                                          [CLASS_PERF] = &perf_source,
                                                          [CLASS_ITIMER] = &itimer_source};
        struct wall *wall = alloc_zeroed(1, sizeof(*wall));
        uint64_t period_ns = measurement->events.items[0].period;

        wall->source.type = &wall_source;
        wall->watcher = (struct watcher){recorder, period_ns, measurement->stacks,
                                         measurement->class == CLASS_ITIMER};
        wall->look_gap_ns = period_ns;
        table_init(&wall->watches, 2 * sizeof(int32_t), sizeof(struct watch));
        wall->measurement = *measurement;
        wall->measurement.wall = false;
        memset(&wall->measurement.events, 0, sizeof(wall->measurement.events));

        struct measured_event *clock = vec_push(&wall->measurement.events);

        clock->period = period_ns;
        if (event_find("cpu-clock", &clock->event, err))
                wall->inner = types[measurement->class]->create(&wall->measurement, target,
                                                                recorder, err);
        if (!wall->inner) {
                wall_destroy(&wall->source);
                return NULL;
        }
        mirror_inner(wall);
        return &wall->source;
}

static bool wall_start(struct source *source, int32_t child, bool enabled, struct error *err)
{
        struct wall *wall = (struct wall *)source;

        if (!proc_is_ours())
                return error_set(err, "/proc does not show the processes of this PID namespace, "
                                      "and --wall needs it; mount one that does, as unshare "
                                      "--mount-proc would");
        wall->enabled = enabled;
        wall->watcher.enabled_boot_ns = clock_read_ns(CLOCK_BOOTTIME);
        if (!wall->inner->type->start(wall->inner, child, enabled, err))
                return false;
        mirror_inner(wall);
        return true;
}

/* The inner source finds the processes, since it knows which of them are to be measured. */
static void discover(struct wall *wall)
{
        AUTO_VEC id_vec tids = {0};
        struct error ignored;
        size_t count = 0;

        recorder_take_new_processes(wall->watcher.recorder, &wall->pids);
        vec_each(pid, &wall->pids) {
                tids.count = 0;
                if (!proc_list_threads(*pid, &tids, &ignored))
                        continue;
                wall->pids.items[count++] = *pid;
                vec_each(tid, &tids)
                        table_insert(&wall->watches, (int32_t[]){*pid, *tid}, NULL);
        }
        wall->pids.count = count;
}

static void look(struct wall *wall)
{
        for (size_t i = wall->watches.count; i-- > 0;) {
                struct watch *watch = table_at(&wall->watches, i);

                if (!watch->ended) {
                        watch_look(&wall->watcher, watch);
                } else if (clock_now_ns() - watch->looked_ns > LAST_SAMPLES_NS) {
                        watch_settle(&wall->watcher, watch);
                        table_remove(&wall->watches, (int32_t[]){watch->pid, watch->tid});
                }
        }
}

static void poll_threads(struct wall *wall)
{
        uint64_t now_ns = clock_now_ns();

        if (now_ns < wall->next_look_ns)
                return;

        uint64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);

        if (now_ns >= wall->next_discovery_ns || wall->watches.count == 0) {
                discover(wall);
                wall->next_discovery_ns = now_ns + DISCOVERY_GAP_NS;
        }
        if (wall->enabled)
                look(wall);

        uint64_t gap_ns = (clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns) * CPU_SHARE_DIVISOR;

        if (gap_ns > INTERVAL_MAX_NS)
                gap_ns = INTERVAL_MAX_NS;
        /* Smoothed, so that one costly look, such as the first at a library, leaves no hole. */
        gap_ns = (7 * wall->look_gap_ns + gap_ns) / 8;
        wall->look_gap_ns = gap_ns > wall->watcher.period_ns ? gap_ns : wall->watcher.period_ns;
        wall->next_look_ns = now_ns + wall->look_gap_ns * 3 / 4;
}

static bool wall_drain(struct source *source)
{
        struct wall *wall = (struct wall *)source;
        bool goes_on = wall->inner->type->drain(wall->inner);

        poll_threads(wall);
        mirror_inner(wall);
        return goes_on;
}

static void wall_set_enabled(struct source *source, bool enabled)
{
        struct wall *wall = (struct wall *)source;

        if (enabled == wall->enabled)
                return;
        wall->inner->type->set_enabled(wall->inner, enabled);
        wall->enabled = enabled;
        wall->watcher.enabled_boot_ns = clock_read_ns(CLOCK_BOOTTIME);
        if (enabled) {
                table_deinit(&wall->watches);
                discover(wall);
        }
        look(wall);
}

static void wall_finish(struct source *source)
{
        struct wall *wall = (struct wall *)source;

        if (wall->enabled)
                look(wall);
        wall->inner->type->finish(wall->inner);
        for (size_t i = 0; wall->enabled && i < wall->watches.count; i++)
                watch_settle(&wall->watcher, table_at(&wall->watches, i));
}

const struct source_type wall_source = {
        .create = wall_create,
        .start = wall_start,
        .set_enabled = wall_set_enabled,
        .drain = wall_drain,
        .finish = wall_finish,
        .destroy = wall_destroy,
};
