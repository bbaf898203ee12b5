/* The kernel's count of what is passed to read, write and their relatives. */
#ifndef PSPROF_TRANSFERS_H
#define PSPROF_TRANSFERS_H

#include "psprof/number.h"

struct transfers {
        uint64_t read_bytes, written_bytes;
        uint64_t reads, writes;
};

static inline void transfers_add(struct transfers *sum, struct transfers added)
{
        sum->read_bytes = saturating_add(sum->read_bytes, added.read_bytes);
        sum->written_bytes = saturating_add(sum->written_bytes, added.written_bytes);
        sum->reads = saturating_add(sum->reads, added.reads);
        sum->writes = saturating_add(sum->writes, added.writes);
}

#define SMALL_CALLS_MIN 1000
#define SMALL_BYTES 512

/* Whether the calls are many, and each moves little. */
static inline bool transfers_are_small(uint64_t calls, uint64_t bytes)
{
        return calls >= SMALL_CALLS_MIN && bytes / calls <= SMALL_BYTES;
}

/* Never less than 0. */
static inline struct transfers transfers_since(struct transfers now, struct transfers then)
{
        return (struct transfers){saturating_sub(now.read_bytes, then.read_bytes),
                                  saturating_sub(now.written_bytes, then.written_bytes),
                                  saturating_sub(now.reads, then.reads),
                                  saturating_sub(now.writes, then.writes)};
}

#endif
