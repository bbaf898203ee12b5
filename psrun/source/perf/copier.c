/* A thread that empties the rings into a backlog whenever one is filling. */
#include "psrun/source/perf/copier.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "psprof/clock.h"
#include "psrun/proc/load.h"

#define BACKLOG_BYTES_MIN ((size_t)32 << 20)
/* Under ulimit -v or -d, the profile has the better claim to memory. */
#define LIMIT_SHARE 16
#define THREAD_STACK_BYTES (256 << 10)
/* The least that the kernel takes. */
#define TIME_SLICE_NS 100000
#define EVENTS_AT_ONCE 64
/* Samples are unwound in batches, which costs less, unless they have waited so long or are so many.
 */
#define BATCH_NS (90 * NS_PER_MS)
#define BATCH_BYTES (1 << 20)

/* The kernel's struct sched_attr, which older C libraries lack. */
struct scheduling {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t slice_ns, deadline_ns, period_ns;
};

/* From Linux 6.12, any thread may ask for a short time slice, and then runs as soon as it wakes.
 * Its share of the CPU stays the same. A better priority takes CAP_SYS_NICE. */
static void ask_to_run_promptly(void)
{
        id_t tid = (id_t)syscall(SYS_gettid);

        if (sched_getscheduler(0) != SCHED_OTHER)
                return;
        setpriority(PRIO_PROCESS, tid, PRIO_MIN);
        syscall(SYS_sched_setattr, 0,
                &(struct scheduling){sizeof(struct scheduling), SCHED_OTHER,
                                     .nice = getpriority(PRIO_PROCESS, tid),
                                     .slice_ns = TIME_SLICE_NS},
                0);
}

/* Twins overlap when they change places, and of the two only one may count. */
static bool is_out_of_turn(const struct copier *copier, const struct perf_event_header *record)
{
        struct sample_stamp stamp;
        const struct probe_origin *origin = copier->switched_ns && decode_stamp(record, &stamp)
                                                    ? probes_origin(copier->probes, stamp.id)
                                                    : NULL;

        return origin &&
               (origin->turn == PROBE_SHORT_STACKS) !=
                       (copier->pace.wants_short == (stamp.time_ns >= copier->switched_ns));
}

static void add_record(void *context, size_t ring, const struct perf_event_header *record)
{
        struct copier *copier = context;

        if (record->type == PERF_RECORD_FORK && copier->threads != SIZE_MAX)
                copier->threads++;
        if (record->type == PERF_RECORD_EXIT && copier->threads != SIZE_MAX && copier->threads > 0)
                copier->threads--;
        /* A new mapping or thread needs attention, as do the first samples that follow it. */
        if (record->type != PERF_RECORD_SAMPLE)
                copier->urgent_turns = 2;
        if (!is_out_of_turn(copier, record))
                backlog_add(&copier->backlog, ring, record);
}

static bool has_room(void *context)
{
        return backlog_has_room(&((struct copier *)context)->backlog);
}

/* This comes before the copying, after which the thread may have a long wait for its next turn. */
static void look_at_rings(struct copier *copier)
{
        size_t room = buffers_least_room(copier->buffers);
        bool is_full = room <= decode_sample_size(copier->probes->layout);
        struct pace_reading reading = {
                clock_now_ns(),
                is_full ? 1 : 1 - (double)room / (double)copier->buffers->rings.items[0].size,
                copier->threads};

        if (is_full)
                copier->found_full_ring = true;
        if (copier->probes->has_twins && !copier->is_backlog_full &&
            pace_update(&copier->pace, reading))
                copier->switched_ns =
                        probes_set_short_stacks(copier->probes, copier->pace.wants_short);
}

/* False if the backlog filled first. The rest stays in the rings, where the kernel counts what
 * is lost. */
static bool empty_rings(struct copier *copier)
{
        struct buffers *buffers = copier->buffers;

        pthread_mutex_lock(&copier->lock);
        look_at_rings(copier);

        bool is_done = ring_merge_while(buffers->rings.items, buffers->rings.count, has_room,
                                        add_record, copier);

        copier->is_backlog_full = !is_done;
        pthread_mutex_unlock(&copier->lock);
        return is_done;
}

static bool is_delivery_due(struct copier *copier)
{
        if (copier->urgent_turns > 0) {
                copier->urgent_turns--;
                return true;
        }
        return backlog_bytes(&copier->backlog) >= BATCH_BYTES ||
               clock_now_ns() >= copier->delivered_ns + BATCH_NS;
}

static void *copy_until_stopped(void *context)
{
        struct copier *copier = context;
        struct epoll_event events[EVENTS_AT_ONCE];

        ask_to_run_promptly();
        for (;;) {
                int count = epoll_wait(copier->buffers->wake_fd, events, EVENTS_AT_ONCE, -1);

                /* It must not spin at its priority. psrun then empties the rings by the clock. */
                if (count < 0 && errno != EINTR)
                        return NULL;
                for (int i = 0; i < count; i++)
                        if (events[i].data.ptr == copier)
                                return NULL;
                empty_rings(copier);
                if (is_delivery_due(copier))
                        eventfd_write(copier->wake_fd, 1);
        }
}

static bool start_thread(struct copier *copier)
{
        pthread_attr_t attributes;
        sigset_t all;
        sigset_t before;

        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before);

        int code = pthread_create(&copier->thread, &attributes, copy_until_stopped, copier);

        pthread_sigmask(SIG_SETMASK, &before, NULL);
        pthread_attr_destroy(&attributes);
        return code == 0;
}

static bool can_spare(int resource, size_t bytes)
{
        struct rlimit limit;

        return getrlimit(resource, &limit) == 0 && limit.rlim_cur / LIMIT_SHARE >= bytes;
}

static void release(struct copier *copier)
{
        release_descriptor(&copier->wake_fd);
        release_descriptor(&copier->stop_fd);
        backlog_deinit(&copier->backlog);
        copier->buffers = NULL;
}

bool copier_start(struct copier *copier, struct buffers *buffers, struct probes *probes,
                  const struct target *target)
{
        size_t size = BACKLOG_BYTES_MIN;

        /* What the rings can hold at once must not count as falling behind. */
        while (size < 2 * buffers->rings.count * buffers->rings.items[0].size)
                size *= 2;
        *copier = (struct copier){
                buffers,
                probes,
                {buffers->cpus.count, load_runnable_threads, .read_ns = clock_now_ns()},
                .threads = target->kind == TARGET_MACHINE ? SIZE_MAX : 1,
                .lock = PTHREAD_MUTEX_INITIALIZER,
                .wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                .stop_fd = eventfd(0, EFD_CLOEXEC)};
        if (copier->wake_fd >= 0 && can_spare(RLIMIT_AS, size) && can_spare(RLIMIT_DATA, size) &&
            epoll_ctl(buffers->wake_fd, EPOLL_CTL_ADD, copier->stop_fd,
                      &(struct epoll_event){EPOLLIN, {.ptr = copier}}) == 0 &&
            backlog_init(&copier->backlog, size) && start_thread(copier))
                return true;
        release(copier);
        return false;
}

void copier_stop(struct copier *copier)
{
        if (!copier->buffers)
                return;
        eventfd_write(copier->stop_fd, 1);
        pthread_join(copier->thread, NULL);
        release(copier);
}

bool copier_can_wait(struct copier *copier)
{
        return eventfd_read(copier->wake_fd, &(eventfd_t){0}) != 0 && empty_rings(copier) &&
               !is_delivery_due(copier);
}

bool copier_deliver(struct copier *copier, backlog_reader *reader, void *context)
{
        eventfd_read(copier->wake_fd, &(eventfd_t){0});
        copier->delivered_ns = clock_now_ns();
        /* An empty backlog has room for all that the rings hold. */
        if (!empty_rings(copier)) {
                backlog_deliver(&copier->backlog, reader, context);
                empty_rings(copier);
        }
        backlog_deliver(&copier->backlog, reader, context);
        return atomic_exchange(&copier->found_full_ring, false);
}
