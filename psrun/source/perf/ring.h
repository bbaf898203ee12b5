/* The kernel's ring buffers, and reading several of them in the order of time. */
#ifndef PSRUN_SOURCE_PERF_RING_H
#define PSRUN_SOURCE_PERF_RING_H

#include "psprof/event_open.h"

struct ring {
        int fd; /* events on the same CPU or thread can send their records here */
        struct perf_event_mmap_page *control;
        unsigned char *data;
        size_t size;
        uint64_t tail;     /* the next record to read */
        uint64_t head;     /* the end of what is known to be written */
        uint64_t tail_ns;  /* the next record's time */
        uint64_t due_head; /* the end of what the current merge must deliver */
};

/* Maps a ring of size bytes, a power of two and a page or more, on an event of its own. Its fd
 * polls readable when a quarter of it has filled. Records carry CLOCK_MONOTONIC times. err->code is
 * ENOMEM if the user may not lock that much memory. */
bool ring_init(struct ring *ring, int32_t tid, int cpu, size_t size, struct error *err);
/* The same, but it polls readable each time that so many bytes have been written. */
bool ring_init_waking(struct ring *ring, int32_t tid, int cpu, size_t size, size_t waking_bytes,
                      struct error *err);
void ring_deinit(struct ring *ring);

/* Makes an event that is about to be opened fit for ring_connect. */
void ring_adapt(struct perf_event_attr *attr);
bool ring_connect(const struct ring *ring, int event_fd, struct error *err);

/* The bytes that the kernel can still write. */
size_t ring_room(const struct ring *ring);

/* The record is contiguous, and valid during the call only. */
typedef void ring_reader(void *context, size_t ring_index, const struct perf_event_header *record);

/* Delivers all that the ring holds. */
void ring_read(struct ring *ring, ring_reader *reader, void *context);
/* Delivers all that the rings held at the call, and never a record before one that caused it.
 * Their records must be laid out as decode.h says. */
void ring_merge(struct ring *rings, size_t count, ring_reader *reader, void *context);
/* The same, but it asks goes_on before each record, and gives false if that stopped it. Neither
 * allocates. */
bool ring_merge_while(struct ring *rings, size_t count, bool (*goes_on)(void *context),
                      ring_reader *reader, void *context);

#endif
