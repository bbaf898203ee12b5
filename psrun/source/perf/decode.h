/* The layout of the kernel's records: asking for it, and reading it. */
#ifndef PSRUN_SOURCE_PERF_DECODE_H
#define PSRUN_SOURCE_PERF_DECODE_H

#include <linux/perf_event.h>

#include "psrun/stream/measurement.h"
#include "psrun/stream/record.h"

/* What psrun takes of a stack when it cannot keep up with more. */
#define SHORT_STACK_BYTES 2048

/* What samples carry beside their event, address, thread and time. */
struct sample_layout {
        uint32_t stack_bytes; /* registers and this much of the stack; a multiple of 8, or 0 */
        bool kernel_callers;
        /* Hardware events in domain user: the interrupt can come after the thread has entered the
         * kernel, and such a sample is given the user's address instead. */
        bool undoes_kernel_skid;
};

struct sample_layout decode_layout_for(const struct measurement *measurement);
/* Makes an event write what decode reads. An event that takes no samples passes a zeroed layout. */
void decode_request(struct sample_layout layout, struct perf_event_attr *attr);
size_t decode_sample_size(struct sample_layout layout);
/* Where in a record its time is. Reads the header only. */
size_t decode_time_offset(const struct perf_event_header *header);

struct sample_stamp {
        uint64_t id; /* as in struct decoded */
        uint64_t time_ns;
};

/* False for a record that is no sample. */
bool decode_stamp(const struct perf_event_header *header, struct sample_stamp *stamp);

/* What decode_copy_tightly took from a sample's stack. All zeroes for other records. */
struct stack_trim {
        uint16_t room; /* that the stack had in the original */
        bool lost_bytes;
};

/* Copies a record without the room that its stack left unused, and with at most so many bytes of
 * the stack, a multiple of 8. The layout must have stacks. */
struct stack_trim decode_copy_tightly(const struct perf_event_header *header, size_t stack_bytes,
                                      struct perf_event_header *copy);

enum decoded_kind { DECODED_NOTHING, DECODED_RECORD, DECODED_THROTTLE, DECODED_UNTHROTTLE };

struct decoded {
        uint64_t id;          /* of the event that wrote it, or from which that one was inherited */
        struct record record; /* a sample's or loss's event is left 0; of throttling, only the time
                                 is set */
        struct user_context context;
};

/* The result points into the record and into itself. Records that are of no use, or too short
 * for their kind, give DECODED_NOTHING. */
enum decoded_kind decode(const struct perf_event_header *header, struct sample_layout layout,
                         struct decoded *decoded);

#endif
