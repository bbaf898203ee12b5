/* A ring for each CPU, or one for a region, as large as the measurement wants and the user's locked
 * memory allows. */
#include "psrun/source/perf/buffers.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#define KB ((size_t)1024)
#define MB (1024 * KB)

/* Sizes of one ring, and of all together: they count as psrun's own memory. */
struct appetite {
        size_t each;
        size_t all;
        size_t each_despite_all;
};

static const struct appetite for_stacks = {4 * MB, 64 * MB, 512 * KB};
static const struct appetite for_bursts = {4 * MB, 8 * MB, 64 * KB};
static const struct appetite for_region = {256 * KB, 256 * KB, 256 * KB};
static const struct appetite for_steady_rate = {512 * KB, 4 * MB, 32 * KB};

/* Whether it gives at most a few thousand samples a second, so that a small ring lasts seconds. */
static bool is_steady(const struct measured_event *measured)
{
        return (measured->event.kind == EVENT_CPU_CLOCK && measured->period >= 250000) ||
               (measured->event.kind == EVENT_CYCLES && measured->period >= 750000);
}

static bool are_all_steady(const struct measurement *measurement)
{
        vec_each(measured, &measurement->events)
                if (!is_steady(measured))
                        return false;
        return true;
}

static const struct appetite *appetite_of(const struct measurement *measurement)
{
        if (measurement->stacks)
                return &for_stacks;
        return measurement->counting || are_all_steady(measurement) ? &for_steady_rate
                                                                    : &for_bursts;
}

/* Waking costs as much as unwinding several stacks, so it is put off where the ring can afford it.
 */
static size_t waking_bytes(const struct measurement *measurement, size_t size)
{
        return measurement->stacks && size == for_stacks.each && are_all_steady(measurement)
                       ? size / 2
                       : size / 4;
}

static size_t wanted_size(const struct appetite *appetite, size_t cpu_count)
{
        size_t size = appetite->each;
        struct rlimit own;

        while (size > appetite->each_despite_all && size * cpu_count > appetite->all)
                size /= 2;
        /* The kernel first spends an allowance that all of the user's processes share, and then
         * each one's own limit. Where that is small, leave some for the job's other ranks. */
        if (appetite == &for_steady_rate && getrlimit(RLIMIT_MEMLOCK, &own) == 0 &&
            own.rlim_cur < size * cpu_count)
                size = appetite->each_despite_all;
        return size;
}

static void unmap_rings(struct buffers *buffers)
{
        vec_each(ring, &buffers->rings)
                ring_deinit(ring);
        vec_deinit(&buffers->rings);
}

/* With tid 0 they hang on psrun's own thread, so that they outlive any thread that is measured. */
static bool map_rings(struct buffers *buffers, int32_t tid, size_t size, size_t waking,
                      struct error *err)
{
        vec_each(cpu, &buffers->cpus) {
                if (!ring_init_waking(vec_push(&buffers->rings), tid, *cpu, size, waking, err)) {
                        unmap_rings(buffers);
                        return false;
                }
        }
        return true;
}

static bool watch_rings(struct buffers *buffers, struct error *err)
{
        struct epoll_event filling = {.events = EPOLLIN};

        buffers->wake_fd = epoll_create1(EPOLL_CLOEXEC);
        if (buffers->wake_fd < 0)
                return error_errno(err, "epoll_create1");
        vec_each(ring, &buffers->rings)
                if (epoll_ctl(buffers->wake_fd, EPOLL_CTL_ADD, ring->fd, &filling) != 0)
                        return error_errno(err, "epoll_ctl");
        return true;
}

/* A command has been forked by now, and keeps the user's limit. */
static void allow_locked_memory(void)
{
        struct rlimit limit;

        if (getrlimit(RLIMIT_MEMLOCK, &limit) == 0)
                setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

bool buffers_init(struct buffers *buffers, const struct measurement *measurement,
                  const struct target *target, size_t sample_size, struct error *err)
{
        size_t least = (size_t)getpagesize();

        allow_locked_memory();
        while (least < 16 * KB || least < 4 * sample_size)
                least *= 2;
        *buffers = (struct buffers){target->kind == TARGET_REGION, .wake_fd = -1};
        if (buffers->is_region)
                *vec_push(&buffers->cpus) = EVENT_ANY;
        else
                cpus_list_online(&buffers->cpus);

        size_t size = wanted_size(buffers->is_region ? &for_region : appetite_of(measurement),
                                  buffers->cpus.count);

        for (size = size < least ? least : size;
             !map_rings(buffers, target->region_tid, size, waking_bytes(measurement, size), err);
             size /= 2) {
                if (err->code != ENOMEM || size == least)
                        return false;
                buffers->shrunk = true;
        }
        return buffers->is_region || watch_rings(buffers, err);
}

void buffers_deinit(struct buffers *buffers)
{
        release_descriptor(&buffers->wake_fd);
        unmap_rings(buffers);
        vec_deinit(&buffers->cpus);
}

size_t buffers_least_room(const struct buffers *buffers)
{
        size_t least = SIZE_MAX;

        vec_each(ring, &buffers->rings)
                least = MIN(least, ring_room(ring));
        return least;
}
