/* The counters on all the threads or CPUs of a target, added up in total and for each thread.
 *
 * The kernel gives only the sum of a thread and all that it started. Each of those reports its own
 * part as it ends, and the rest is the first thread's. */
#include "psrun/source/count/count_set.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <unistd.h>

#include "psrun/proc/cpus.h"

/* A ring of this size holds the reports of 1,600 threads. */
#define RING_BYTES_MAX 65536
/* Within the locked memory that the kernel allows any user. */
#define BYTES_FOR_EACH_CPU (256 * 1024)

struct thread_readings {
        int32_t ids[2]; /* pid, tid */
        bool changed;
        struct reading readings[];
};

static struct reading *new_readings(const struct count_set *set)
{
        return alloc_zeroed(set->part_count, sizeof(struct reading));
}

static size_t readings_size(const struct count_set *set)
{
        return set->part_count * sizeof(struct reading);
}

bool count_set_init(struct count_set *set, const struct measurement *measurement, struct sink *sink,
                    bool per_thread, struct error *err)
{
        *set = (struct count_set){.measurement = measurement,
                                  .sink = sink,
                                  .part_count = reading_count(measurement),
                                  .per_thread = per_thread};
        set->closed = new_readings(set);
        set->threads = table_empty(2 * sizeof(int32_t),
                                   sizeof(struct thread_readings) + readings_size(set));
        set->wake_fd = epoll_create1(EPOLL_CLOEXEC);
        return set->wake_fd >= 0 || error_errno(err, "epoll_create1");
}

static void close_root(struct count_root *root)
{
        counters_close(&root->counters);
        vec_each(ring, &root->rings)
                ring_deinit(ring);
        vec_deinit(&root->rings);
        free(root->latest);
        free(root->earlier);
        free(root->ended);
}

void count_set_deinit(struct count_set *set)
{
        vec_each(root, &set->roots)
                close_root(root);
        vec_deinit(&set->roots);
        table_deinit(&set->threads);
        free(set->closed);
        release_descriptor(&set->wake_fd);
}

/* A thread reports to the rings of all CPUs from the one on which it ends, and the kernel keeps
 * only the reports of one counter out of each other's way. So each has a ring to itself. The ring's
 * event is not inherited, which stops the kernel from trading the root's counters with a child. */
static bool add_rings(struct count_set *set, struct count_root *root, struct error *err)
{
        size_t page = (size_t)getpagesize();
        size_t size = MAX(page, RING_BYTES_MAX);

        while (size > page && size * set->part_count > BYTES_FOR_EACH_CPU)
                size /= 2;
        vec_each(counter, &root->counters) {
                struct ring *ring = vec_push(&root->rings);
                /* Edge-triggered, since a counter whose threads have ended is forever ready. */
                struct epoll_event filling = {.events = EPOLLIN | EPOLLET};

                for (; !ring_init(ring, root->tid, counter->cpu, size, err); size /= 2)
                        if (err->code != ENOMEM || size == page)
                                return false;
                if (!ring_connect(ring, counter->fd, err))
                        return false;
                if (epoll_ctl(set->wake_fd, EPOLL_CTL_ADD, counter->fd, &filling) != 0)
                        return error_errno(err, "epoll_ctl");
        }
        return true;
}

static bool open_root(struct count_set *set, struct count_root *root,
                      struct counters_request request, struct error *err)
{
        AUTO_VEC cpu_vec cpus = {0};

        if (!request.report_ends)
                return counters_open(&root->counters, set->measurement, request, err);
        cpus_list_online(&cpus);
        vec_each(cpu, &cpus) {
                request.cpu = *cpu;
                if (!counters_open(&root->counters, set->measurement, request, err))
                        return false;
        }
        return add_rings(set, root, err);
}

bool count_set_add_root(struct count_set *set, int32_t pid, struct counters_request request,
                        struct error *err)
{
        struct count_root root = {.pid = pid, .tid = request.tid};

        if (!open_root(set, &root, request, err)) {
                close_root(&root);
                return false;
        }
        root.latest = new_readings(set);
        root.earlier = new_readings(set);
        root.ended = new_readings(set);
        *vec_push(&set->roots) = root;
        return true;
}

bool count_set_has_root(const struct count_set *set, int32_t pid, int32_t tid)
{
        vec_each(root, &set->roots)
                if (root->pid == pid && (!tid || root->tid == tid))
                        return true;
        return false;
}

uint64_t count_set_enabled_ns(const struct count_set *set, int32_t pid)
{
        uint64_t sum_ns = 0;

        vec_each(root, &set->roots)
                for (size_t i = 0; root->pid == pid && i < set->part_count; i++)
                        sum_ns += root->latest[i].enabled_ns;
        return sum_ns;
}

static void switch_roots(const struct count_set *set)
{
        vec_each(root, &set->roots)
                counters_set_enabled(&root->counters, set->enabled);
}

void count_set_enable(struct count_set *set, bool enabled)
{
        set->enabled = enabled;
        switch_roots(set);
        switching_begin(&set->switching);
}

static struct reading *readings_of_ended(struct count_set *set, int32_t pid, int32_t tid)
{
        struct thread_readings *thread = table_insert(&set->threads, (int32_t[]){pid, tid}, NULL);

        thread->changed = true;
        return thread->readings;
}

struct report_source {
        struct count_set *set;
        struct count_root *root;
        const struct counter *counter;
};

static void read_report(void *context, size_t ring, const struct perf_event_header *header)
{
        const struct report_source *from = context;
        const struct {
                struct perf_event_header header;
                int32_t pid, tid;
                struct reading reading;
        } *report = (const void *)header;

        (void)ring;
        if (header->type != PERF_RECORD_READ || header->size < sizeof(*report) || report->pid <= 0)
                return;
        counter_add_reading(from->counter, report->reading, from->root->ended);
        counter_add_reading(from->counter, report->reading,
                            readings_of_ended(from->set, report->pid, report->tid));
}

static void update_root(struct count_set *set, struct count_root *root)
{
        for (size_t i = 0; i < root->rings.count; i++) {
                struct ring *ring = &root->rings.items[i];

                if (ring_room(ring) <=
                    sizeof(struct perf_event_header) + 2 * sizeof(struct reading))
                        sink_diagnose(set->sink, 0, DIAG_COUNT_REPORTS_LOST);
                ring_read(ring, read_report,
                          &(struct report_source){set, root, &root->counters.items[i]});
        }
        memset(root->latest, 0, readings_size(set));
        counters_read(&root->counters, root->latest);
}

/* Adds this interval's part of the root to total, and that of its own thread to own. */
static void add_root(const struct count_set *set, const struct count_root *root,
                     struct reading *total, struct reading *own)
{
        AUTO_FREE struct reading *part = new_readings(set);

        memcpy(part, root->latest, readings_size(set));
        readings_subtract(part, root->earlier, set->part_count);
        readings_add(total, part, set->part_count);
        readings_subtract(part, root->ended, set->part_count);
        if (own)
                readings_add(own, part, set->part_count);
}

void count_set_close(struct count_set *set, int32_t pid, int32_t tid)
{
        size_t kept = 0;

        vec_each(root, &set->roots) {
                if (root->pid != pid || (tid && root->tid != tid)) {
                        set->roots.items[kept++] = *root;
                        continue;
                }
                update_root(set, root);
                add_root(set, root, set->closed,
                         set->per_thread ? readings_of_ended(set, pid, root->tid) : NULL);
                close_root(root);
        }
        set->roots.count = kept;
}

static void record_ended_threads(struct count_set *set)
{
        for (size_t i = 0; i < set->threads.count; i++) {
                struct thread_readings *thread = table_at(&set->threads, i);

                if (thread->changed)
                        readings_record(thread->readings, set->measurement, thread->ids[0],
                                        thread->ids[1], set->sink);
                thread->changed = false;
        }
}

static void record_root(struct count_set *set, const struct count_root *root, struct reading *total)
{
        AUTO_FREE struct reading *own = new_readings(set);
        /* A thread that calls exec takes over the first thread's ID. */
        const struct thread_readings *heir =
                table_find(&set->threads, (int32_t[]){root->pid, root->tid});

        if (heir)
                readings_add(own, heir->readings, set->part_count);
        add_root(set, root, total, own);
        if (set->per_thread)
                readings_record(own, set->measurement, root->pid, root->tid, set->sink);
}

void count_set_record(struct count_set *set)
{
        AUTO_FREE struct reading *total = new_readings(set);
        struct epoll_event edges[64];

        if (switching_needs_repeat(&set->switching))
                switch_roots(set);
        while (epoll_wait(set->wake_fd, edges, ARRAY_COUNT(edges), 0) == ARRAY_COUNT(edges))
                ;
        vec_each(root, &set->roots)
                update_root(set, root);
        record_ended_threads(set);
        readings_add(total, set->closed, set->part_count);
        vec_each(root, &set->roots)
                record_root(set, root, total);
        readings_record(total, set->measurement, 0, 0, set->sink);
}

void count_set_reset(struct count_set *set)
{
        vec_each(root, &set->roots) {
                memcpy(root->earlier, root->latest, readings_size(set));
                memset(root->ended, 0, readings_size(set));
        }
        memset(set->closed, 0, readings_size(set));
        table_deinit(&set->threads);
}
