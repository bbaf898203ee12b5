/* The kernel's events behind a thread's event set. */
#include "psrun/agent/papi/counter.h"

#include <errno.h>

#include "psrun/agent/papi/descriptor.h"

THREAD_LOCAL struct counters *own_counters;

struct counter *counter_of_handle(int handle)
{
        unsigned index = (unsigned)handle - COUNTER_FIRST_HANDLE;

        return own_counters && index < CHANNEL_EVENTS_MAX ? &own_counters->items[index] : NULL;
}

static bool open_event(struct counter *counter)
{
        long fd =
                syscall(SYS_perf_event_open, &counter->attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

        counter->fd = fd < 0 ? -1 : descriptor_hide((int)fd);
        if (counter->fd < 0)
                own_counters->trouble =
                        fd >= 0 || errno == EMFILE ? TROUBLE_NO_DESCRIPTOR : TROUBLE_NO_COUNTER;
        return counter->fd >= 0;
}

static void drop_event(struct counter *counter)
{
        if (counter->fd >= 0)
                descriptor_release(counter->fd);
        counter->fd = -1;
}

int counter_open(const struct perf_event_attr *attributes)
{
        for (int i = 0; i < CHANNEL_EVENTS_MAX; i++) {
                struct counter *counter = &own_counters->items[i];

                if (counter->in_use)
                        continue;
                /* PAPI's idea of the structure may be shorter than ours. */
                *counter = (struct counter){0};
                __builtin_memcpy(&counter->attributes, attributes, PERF_ATTR_SIZE_VER1);
                counter->attributes.size = PERF_ATTR_SIZE_VER1;
                /* Each stands alone. In PAPI's group, the leader's pauses would stop the rest. */
                counter->attributes.pinned = 1;
                counter->attributes.disabled = 1;
                counter->in_use = open_event(counter);
                return counter->in_use ? COUNTER_FIRST_HANDLE + i : -1;
        }
        errno = ENOSPC;
        return -1;
}

void counter_close(struct counter *counter)
{
        drop_event(counter);
        counter->in_use = false;
}

static void *map_ring(void *address, size_t size, int flags, int fd)
{
        return kernel_map(address, size, PROT_READ | PROT_WRITE, flags, fd, 0);
}

void *counter_map_ring(struct counter *counter, size_t size)
{
        counter->ring = map_ring(NULL, size, MAP_SHARED, counter->fd);
        counter->ring_bytes = size;
        counter->ring_is_mapped = counter->ring;
        return counter->ring;
}

static void control(const struct counter *counter, long request, long argument)
{
        syscall(SYS_ioctl, counter->fd, request, argument);
}

static void configure(const struct counter *counter, long command, long argument)
{
        syscall(SYS_fcntl, counter->fd, command, argument);
}

void counters_arm(uint64_t chance)
{
        struct f_owner_ex owner = {F_OWNER_TID, (pid_t)syscall(SYS_gettid)};

        for (int i = 0; i < CHANNEL_EVENTS_MAX; i++) {
                struct counter *counter = &own_counters->items[i];

                if (!counter->in_use)
                        continue;
                uint64_t first_period = 1 + chance % counter->attributes.sample_period;

                configure(counter, F_SETOWN_EX, (long)&owner);
                configure(counter, F_SETSIG, own_counters->signal_number);
                configure(counter, F_SETFL, O_ASYNC | O_NONBLOCK);
                counter->on_first_period = true;
                control(counter, (long)PERF_EVENT_IOC_PERIOD, (long)&first_period);
                /* It stops at each overflow until PAPI has seen that, so signals never pile up. */
                control(counter, PERF_EVENT_IOC_REFRESH, 1);
        }
}

void counter_settle(struct counter *counter)
{
        if (counter->on_first_period && descriptor_is_intact(counter->fd))
                control(counter, (long)PERF_EVENT_IOC_PERIOD,
                        (long)&counter->attributes.sample_period);
        counter->on_first_period = false;
}

void counters_drop_events(void)
{
        for (int i = 0; i < CHANNEL_EVENTS_MAX; i++) {
                struct counter *counter = &own_counters->items[i];

                if (!counter->in_use)
                        continue;
                if (descriptor_is_intact(counter->fd))
                        control(counter, PERF_EVENT_IOC_DISABLE, 0);
                drop_event(counter);
                /* A mapped ring would keep the event alive. Blank memory holds its addresses. */
                int placement = counter->ring_is_mapped ? MAP_FIXED : 0;
                void *blank = map_ring(counter->ring, counter->ring_bytes,
                                       MAP_PRIVATE | MAP_ANONYMOUS | placement, -1);

                counter->ring_is_mapped = blank == counter->ring;
                if (blank && !counter->ring_is_mapped)
                        kernel_unmap(blank, counter->ring_bytes);
        }
}

bool counters_reopen(void)
{
        own_counters->lost_descriptor = false;
        for (int i = 0; i < CHANNEL_EVENTS_MAX; i++) {
                struct counter *counter = &own_counters->items[i];

                if (!counter->in_use)
                        continue;
                if (!open_event(counter))
                        return false;
                if (!counter->ring_is_mapped || !map_ring(counter->ring, counter->ring_bytes,
                                                          MAP_SHARED | MAP_FIXED, counter->fd)) {
                        /* A failed MAP_FIXED may have left the addresses free for others. */
                        counter->ring_is_mapped = false;
                        own_counters->trouble = TROUBLE_NO_LOCKED_MEMORY;
                        return false;
                }
        }
        return true;
}
