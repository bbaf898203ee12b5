/* The kernel's events behind the calling thread's event set.
 *
 * The module comes first in its namespace, so PAPI's calls of five functions of the C library come
 * here. They change what PAPI has no option for:
 *
 *   syscall    Its descriptors move out of the program's way, and no event overflows until armed.
 *   close      A number that the program has closed, and perhaps reused, is left alone.
 *   mmap       PAPI goes on without a ring, and no sample would ever come. Here that shows.
 *   munmap     After a fork the rings are gone, and their addresses may be the program's.
 *   sigaction  The program's signals stay as they are, and the agent calls PAPI's handler. */
#include "psrun/agent/papi/events.h"

#include <string.h>

#include "psrun/agent/papi/descriptor.h"

#define UNREACHED_PERIOD (UINT64_C(1) << 40)

THREAD_LOCAL struct thread_events *own_events;
void (*papi_signal_handler)(int number, siginfo_t *info, void *context);

static struct thread_event *find_event(int fd)
{
        for (size_t i = 0; own_events && i < OVERFLOW_EVENTS_MAX; i++)
                if (own_events->items[i].fd == fd)
                        return &own_events->items[i];
        return NULL;
}

/* At each change of its event set, PAPI closes all the events and opens them again in order. */
static int open_event(struct thread_event *event, const void *papi_attributes)
{
        struct perf_event_attr attributes = {0};

        /* PAPI's idea of the structure may be shorter than ours. */
        memcpy(&attributes, papi_attributes, PERF_ATTR_SIZE_VER1);
        attributes.size = PERF_ATTR_SIZE_VER1;
        /* Each stands alone. In PAPI's group, the leader's pauses would stop the rest. */
        attributes.pinned = attributes.disabled = 1;
        if (attributes.sample_period)
                attributes.sample_period = UNREACHED_PERIOD;

        long fd = kernel_call(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
        int hidden = fd < 0 ? -1 : descriptor_hide((int)fd);

        if (hidden < 0)
                own_events->lacks_descriptor = fd >= 0 || errno == EMFILE;
        else
                *event = (struct thread_event){hidden};
        return hidden;
}

INTERPOSE(long, syscall, (long number, long a, long b, long c, long d, long e, long f))
{
        struct thread_event *unused = number == SYS_perf_event_open ? find_event(0) : NULL;

        return unused ? open_event(unused, (const void *)a) : kernel_call(number, a, b, c, d, e, f);
}

INTERPOSE(int, close, (int fd))
{
        struct thread_event *event = fd > 0 ? find_event(fd) : NULL;

        if (!event)
                return (int)kernel_call(SYS_close, fd);
        if (!own_events->are_inherited)
                descriptor_end_event(fd);
        *event = (struct thread_event){0};
        return 0;
}
/* PAPI's component appio has a close of its own, which calls this one. */
EXPORTED __typeof__(interposed_close) interposed_libc_close __asm__("__close")
        __attribute__((alias("close")));

INTERPOSE(void *, mmap, (void *address, size_t size, int access, int flags, int fd, off_t offset))
{
        struct thread_event *event = fd > 0 ? find_event(fd) : NULL;
        void *memory = kernel_map(address, size, access, flags, fd, (uint64_t)offset);

        if (event) {
                event->ring = memory;
                own_events->lacks_locked_memory |= !memory;
        }
        return memory ? memory : MAP_FAILED;
}
EXPORTED __typeof__(interposed_mmap) interposed_mmap64 __asm__("mmap64")
        __attribute__((alias("mmap")));

INTERPOSE(int, munmap, (void *address, size_t size))
{
        if (!own_events || !own_events->are_inherited)
                kernel_unmap(address, size);
        return 0;
}

INTERPOSE(int, sigaction, (int number, const struct sigaction *action, struct sigaction *before))
{
        (void)number;
        if (action && (action->sa_flags & SA_SIGINFO))
                papi_signal_handler = action->sa_sigaction;
        if (before)
                *before = (struct sigaction){0};
        return 0;
}

void thread_event_arm(struct thread_event *event, uint64_t period, int signal_number,
                      uint64_t chance)
{
        uint64_t first_period = 1 + chance % period;

        event->on_first_period = true;
        kernel_call(SYS_fcntl, event->fd, F_SETSIG, signal_number);
        kernel_call(SYS_ioctl, event->fd, PERF_EVENT_IOC_DISABLE);
        kernel_call(SYS_ioctl, event->fd, PERF_EVENT_IOC_PERIOD, &first_period);
        /* It stops at each overflow until PAPI has seen that, so the handler is never counted. */
        kernel_call(SYS_ioctl, event->fd, PERF_EVENT_IOC_REFRESH, 1);
}

/* PAPI's samples are a header and an address. The kernel also writes records of throttling. */
bool thread_event_has_overflowed(const struct thread_event *event)
{
        const uint16_t sample_bytes = sizeof(struct perf_event_header) + sizeof(uint64_t);
        const struct perf_event_mmap_page *ring = event->ring;
        uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
        const struct perf_event_header *last =
                (const void *)((const char *)ring + ring->data_offset +
                               (head - sample_bytes) % ring->data_size);

        /* PAPI keeps only 32 bits of the position. */
        return (uint32_t)head != (uint32_t)ring->data_tail && last->type == PERF_RECORD_SAMPLE &&
               last->size == sample_bytes;
}

void thread_event_settle(struct thread_event *event, uint64_t period)
{
        if (event->on_first_period)
                kernel_call(SYS_ioctl, event->fd, PERF_EVENT_IOC_PERIOD, &period);
        event->on_first_period = false;
}
