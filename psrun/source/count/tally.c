/* The counters on all the threads or CPUs of a target, added up in total and for each thread.
 *
 * The kernel gives only the sum of a thread and all that it started. Each of those reports its own
 * part as it ends, and the rest is the first thread's. */
#include "psrun/source/count/tally.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <unistd.h>

#include "psrun/source/perf/cpus.h"

/* A ring of this size holds the reports of 1,600 threads. */
#define RING_BYTES_MAX 65536
/* Within the locked memory that the kernel allows any user. */
#define BYTES_FOR_EACH_CPU (256 * 1024)

struct thread_readings {
        int32_t ids[2]; /* pid, tid */
        bool changed;
        struct reading readings[];
};

static struct reading *new_readings(const struct count_tally *tally)
{
        return alloc_zeroed(tally->part_count, sizeof(struct reading));
}

static size_t readings_size(const struct count_tally *tally)
{
        return tally->part_count * sizeof(struct reading);
}

bool tally_init(struct count_tally *tally, const struct measurement *measurement,
                struct recorder *recorder, bool per_thread, struct error *err)
{
        *tally = (struct count_tally){.measurement = measurement,
                                      .recorder = recorder,
                                      .part_count = reading_count(measurement),
                                      .per_thread = per_thread};
        tally->closed = new_readings(tally);
        table_init(&tally->threads, 2 * sizeof(int32_t),
                   sizeof(struct thread_readings) + readings_size(tally));
        tally->wake_fd = epoll_create1(EPOLL_CLOEXEC);
        return tally->wake_fd >= 0 || error_errno(err, "epoll_create1");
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

void tally_deinit(struct count_tally *tally)
{
        vec_each(root, &tally->roots)
                close_root(root);
        vec_deinit(&tally->roots);
        table_deinit(&tally->threads);
        free(tally->closed);
        release_descriptor(&tally->wake_fd);
}

/* A thread reports to the rings of all CPUs from the one on which it ends, and the kernel keeps
 * only the reports of one counter out of each other's way. So each has a ring to itself. The ring's
 * event is not inherited, which stops the kernel from trading the root's counters with a child. */
static bool add_rings(struct count_tally *tally, struct count_root *root, struct error *err)
{
        size_t page = (size_t)getpagesize();
        size_t size = MAX(page, RING_BYTES_MAX);

        while (size > page && size * tally->part_count > BYTES_FOR_EACH_CPU)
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
                if (epoll_ctl(tally->wake_fd, EPOLL_CTL_ADD, counter->fd, &filling) != 0)
                        return error_errno(err, "epoll_ctl");
        }
        return true;
}

static bool open_root(struct count_tally *tally, struct count_root *root,
                      struct counters_request request, struct error *err)
{
        AUTO_VEC cpu_vec cpus = {0};

        if (!request.report_ends)
                return counters_open(&root->counters, tally->measurement, request, err);
        cpus_list_online(&cpus);
        vec_each(cpu, &cpus) {
                request.cpu = *cpu;
                if (!counters_open(&root->counters, tally->measurement, request, err))
                        return false;
        }
        return add_rings(tally, root, err);
}

bool tally_add_root(struct count_tally *tally, int32_t pid, struct counters_request request,
                    struct error *err)
{
        struct count_root root = {.pid = pid, .tid = request.tid};

        if (!open_root(tally, &root, request, err)) {
                close_root(&root);
                return false;
        }
        root.latest = new_readings(tally);
        root.earlier = new_readings(tally);
        root.ended = new_readings(tally);
        *vec_push(&tally->roots) = root;
        return true;
}

bool tally_has_root(const struct count_tally *tally, int32_t pid, int32_t tid)
{
        vec_each(root, &tally->roots)
                if (root->pid == pid && (!tid || root->tid == tid))
                        return true;
        return false;
}

static void switch_roots(const struct count_tally *tally)
{
        vec_each(root, &tally->roots)
                counters_set_enabled(&root->counters, tally->enabled);
}

void tally_set_enabled(struct count_tally *tally, bool enabled)
{
        tally->enabled = enabled;
        switch_roots(tally);
        switching_begin(&tally->switching);
}

static struct reading *readings_of_ended(struct count_tally *tally, int32_t pid, int32_t tid)
{
        struct thread_readings *thread = table_insert(&tally->threads, (int32_t[]){pid, tid}, NULL);

        thread->changed = true;
        return thread->readings;
}

struct report_source {
        struct count_tally *tally;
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
                            readings_of_ended(from->tally, report->pid, report->tid));
}

static void update_root(struct count_tally *tally, struct count_root *root)
{
        for (size_t i = 0; i < root->rings.count; i++) {
                struct ring *ring = &root->rings.items[i];

                if (ring_room(ring) <=
                    sizeof(struct perf_event_header) + 2 * sizeof(struct reading))
                        recorder_remark(tally->recorder, 0,
                                        "Threads ended faster than their counts could be read, so "
                                        "some were added to the first thread's. The totals are "
                                        "right. Count fewer events.");
                ring_read(ring, read_report,
                          &(struct report_source){tally, root, &root->counters.items[i]});
        }
        memset(root->latest, 0, readings_size(tally));
        counters_read(&root->counters, root->latest);
}

/* Adds this interval's part of the root to total, and that of its own thread to own. */
static void add_root(const struct count_tally *tally, const struct count_root *root,
                     struct reading *total, struct reading *own)
{
        AUTO_FREE struct reading *part = new_readings(tally);

        memcpy(part, root->latest, readings_size(tally));
        readings_subtract(part, root->earlier, tally->part_count);
        readings_add(total, part, tally->part_count);
        readings_subtract(part, root->ended, tally->part_count);
        if (own)
                readings_add(own, part, tally->part_count);
}

void tally_close(struct count_tally *tally, int32_t pid, int32_t tid)
{
        size_t kept = 0;

        vec_each(root, &tally->roots) {
                if (root->pid != pid || (tid && root->tid != tid)) {
                        tally->roots.items[kept++] = *root;
                        continue;
                }
                update_root(tally, root);
                add_root(tally, root, tally->closed,
                         tally->per_thread ? readings_of_ended(tally, pid, root->tid) : NULL);
                close_root(root);
        }
        tally->roots.count = kept;
}

static void record_ended_threads(struct count_tally *tally)
{
        for (size_t i = 0; i < tally->threads.count; i++) {
                struct thread_readings *thread = table_at(&tally->threads, i);

                if (thread->changed)
                        readings_record(thread->readings, tally->measurement, thread->ids[0],
                                        thread->ids[1], tally->recorder);
                thread->changed = false;
        }
}

static void record_root(struct count_tally *tally, const struct count_root *root,
                        struct reading *total)
{
        AUTO_FREE struct reading *own = new_readings(tally);
        /* A thread that calls exec takes over the first thread's ID. */
        const struct thread_readings *heir =
                table_find(&tally->threads, (int32_t[]){root->pid, root->tid});

        if (heir)
                readings_add(own, heir->readings, tally->part_count);
        add_root(tally, root, total, own);
        if (tally->per_thread)
                readings_record(own, tally->measurement, root->pid, root->tid, tally->recorder);
}

void tally_record(struct count_tally *tally)
{
        AUTO_FREE struct reading *total = new_readings(tally);
        struct epoll_event edges[64];

        if (switching_needs_repeat(&tally->switching))
                switch_roots(tally);
        while (epoll_wait(tally->wake_fd, edges, ARRAY_COUNT(edges), 0) == ARRAY_COUNT(edges))
                ;
        vec_each(root, &tally->roots)
                update_root(tally, root);
        record_ended_threads(tally);
        readings_add(total, tally->closed, tally->part_count);
        vec_each(root, &tally->roots)
                record_root(tally, root, total);
        readings_record(total, tally->measurement, 0, 0, tally->recorder);
}

void tally_reset(struct count_tally *tally)
{
        vec_each(root, &tally->roots) {
                memcpy(root->earlier, root->latest, readings_size(tally));
                memset(root->ended, 0, readings_size(tally));
        }
        memset(tally->closed, 0, readings_size(tally));
        table_deinit(&tally->threads);
}
