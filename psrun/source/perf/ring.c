/* The kernel's ring buffers, and reading several of them in the order of time. */
#include "psrun/source/perf/ring.h"

#include <alloca.h>
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "psrun/source/perf/decode.h"

void ring_adapt(struct perf_event_attr *attr)
{
        attr->use_clockid = 1;
        attr->clockid = CLOCK_MONOTONIC;
}

bool ring_init(struct ring *ring, int32_t tid, int cpu, size_t size, struct error *err)
{
        return ring_init_waking(ring, tid, cpu, size, size / 4, err);
}

bool ring_init_waking(struct ring *ring, int32_t tid, int cpu, size_t size, size_t waking_bytes,
                      struct error *err)
{
        size_t page = (size_t)getpagesize();
        struct perf_event_attr attr = event_dummy_attributes();

        ring_adapt(&attr);
        attr.disabled = 1;
        attr.watermark = 1;
        attr.wakeup_watermark = (uint32_t)waking_bytes;
        *ring = (struct ring){.fd = event_open(&attr, tid, cpu, err), .size = size};
        if (ring->fd < 0)
                return false;

        void *memory = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);

        if (memory == MAP_FAILED) {
                release_descriptor(&ring->fd);
                if (errno != EPERM && errno != ENOMEM)
                        return error_errno(err, "cannot map a buffer for perf events");
                error_set(err, "the buffers for perf events need more locked memory than this "
                               "user has left; raise ulimit -l or kernel.perf_event_mlock_kb");
                err->code = ENOMEM;
                return false;
        }
        ring->control = memory;
        ring->data = (unsigned char *)memory + page;
        return true;
}

void ring_deinit(struct ring *ring)
{
        if (!ring->control)
                return;
        munmap(ring->control, (size_t)getpagesize() + ring->size);
        close(ring->fd);
        *ring = (struct ring){0};
}

bool ring_connect(const struct ring *ring, int event_fd, struct error *err)
{
        return ioctl(event_fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) == 0 ||
               error_errno(err, "cannot connect an event to its buffer");
}

/* Records are whole 8-byte words, so no word is split at the ring's end. */
static const void *word_at(const struct ring *ring, uint64_t position)
{
        return ring->data + (position & (ring->size - 1));
}

static uint64_t written(const struct ring *ring)
{
        return __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
}

size_t ring_room(const struct ring *ring)
{
        return ring->size - (written(ring) - ring->tail);
}

static void deliver_next(struct ring *ring, size_t index, ring_reader *reader, void *context)
{
        static uint64_t joined[(UINT16_MAX + 1) / sizeof(uint64_t)];
        const struct perf_event_header *record = word_at(ring, ring->tail);
        size_t size = record->size;
        size_t until_end = ring->size - (ring->tail & (ring->size - 1));

        if (size > until_end) {
                memcpy(joined, record, until_end);
                memcpy((char *)joined + until_end, ring->data, size - until_end);
                record = (const void *)joined;
        }
        reader(context, index, record);
        ring->tail += size;
        __atomic_store_n(&ring->control->data_tail, ring->tail, __ATOMIC_RELEASE);
}

void ring_read(struct ring *ring, ring_reader *reader, void *context)
{
        for (ring->head = written(ring); ring->tail < ring->head;)
                deliver_next(ring, 0, reader, context);
}

static void read_time(struct ring *ring)
{
        size_t offset = decode_time_offset(word_at(ring, ring->tail));

        memcpy(&ring->tail_ns, word_at(ring, ring->tail + offset), sizeof(ring->tail_ns));
}

/* Restores a heap with the earliest ring on top, after the one at index has become later. */
static void sift_down(struct ring **heap, size_t count, size_t index)
{
        struct ring *moved = heap[index];

        for (size_t child; (child = 2 * index + 1) < count; index = child) {
                if (child + 1 < count && heap[child + 1]->tail_ns < heap[child]->tail_ns)
                        child++;
                if (moved->tail_ns <= heap[child]->tail_ns)
                        break;
                heap[index] = heap[child];
        }
        heap[index] = moved;
}

/* The heads are read twice. Whatever caused a record of the first reading was written before that
 * record, and so is within the second reading, on whichever CPU it happened. So no record has to
 * be copied aside or held back for some guessed time. */
bool ring_merge_while(struct ring *rings, size_t count, bool (*goes_on)(void *context),
                      ring_reader *reader, void *context)
{
        struct ring **heap = alloca(count * sizeof(struct ring *));
        size_t waiting = 0;
        size_t due = 0;

        for (struct ring *ring = rings; ring < rings + count; ring++) {
                ring->due_head = written(ring);
                due += ring->tail < ring->due_head;
        }
        for (struct ring *ring = rings; due && ring < rings + count; ring++) {
                ring->head = written(ring);
                if (ring->tail < ring->head) {
                        read_time(ring);
                        heap[waiting++] = ring;
                }
        }
        for (size_t i = waiting / 2; i-- > 0;)
                sift_down(heap, waiting, i);
        while (due && waiting) {
                struct ring *ring = heap[0];

                if (goes_on && !goes_on(context))
                        return false;
                deliver_next(ring, (size_t)(ring - rings), reader, context);
                due -= ring->tail == ring->due_head;
                if (ring->tail < ring->head)
                        read_time(ring);
                else
                        heap[0] = heap[--waiting];
                sift_down(heap, waiting, 0);
        }
        return true;
}

void ring_merge(struct ring *rings, size_t count, ring_reader *reader, void *context)
{
        ring_merge_while(rings, count, NULL, reader, context);
}
