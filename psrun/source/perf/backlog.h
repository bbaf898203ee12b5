/* The records that have left the kernel's rings, and wait for psrun to get to them.
 *
 * In a ring, a sample takes all the room that its stack might have needed. Here it takes what the
 * stack did need. Once the backlog is half full, new samples keep only the inner end of their
 * stacks, and later none of it, which also makes them quicker to unwind. One thread may add records
 * while another delivers them. */
#ifndef PSRUN_SOURCE_PERF_BACKLOG_H
#define PSRUN_SOURCE_PERF_BACKLOG_H

#include <stdatomic.h>

#include "psrun/source/perf/decode.h"

/* Positions count bytes and only grow. Position P is at offset (P - origin) % size. */
struct backlog {
        unsigned char *bytes;
        size_t size;
        _Atomic uint64_t written;
        _Atomic uint64_t consumed;
        _Atomic uint64_t origin; /* moves only while the backlog is empty */
};

/* What comes with each record. */
struct backlog_entry {
        uint32_t ring;
        struct stack_trim trim;
};

/* size is a power of two, and a megabyte or more. Pages take memory only once they are used. */
bool backlog_init(struct backlog *backlog, size_t size);
/* All zeroes can be deinited too. */
void backlog_deinit(struct backlog *backlog);

size_t backlog_bytes(const struct backlog *backlog);
/* Whether any record would fit. */
bool backlog_has_room(const struct backlog *backlog);
/* There must be room. Samples must have stacks. It allocates nothing. */
void backlog_add(struct backlog *backlog, size_t ring, const struct perf_event_header *record);

/* The record is valid during the call only. */
typedef void backlog_reader(void *context, const struct backlog_entry *entry,
                            const struct perf_event_header *record);
/* Delivers what was added before the call, in order. */
void backlog_deliver(struct backlog *backlog, backlog_reader *reader, void *context);

#endif
