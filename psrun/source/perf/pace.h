/* When to have the kernel copy only short stacks, because psrun is not getting the time for more.
 */
#ifndef PSRUN_SOURCE_PERF_PACE_H
#define PSRUN_SOURCE_PERF_PACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct pace {
        size_t cpu_count;
        size_t (*count_runnable)(void); /* threads, on the whole machine */
        /* The rest starts as zeroes. */
        bool wants_short;
        uint8_t overflows;      /* a bit for each of the latest readings */
        uint64_t read_ns;       /* the time of the last one */
        uint64_t ring_lasts_ns; /* with long stacks */
        uint64_t hold_ns;       /* doubles each time, so that a lasting cause loses little */
        uint64_t short_until_ns;
};

/* Taken each time that the rings are about to be emptied. */
struct pace_reading {
        uint64_t time_ns;
        double fullest_share; /* of a ring; 1 if it has overflowed */
        size_t threads;       /* that are measured, or SIZE_MAX for the whole machine */
};

/* Gives whether wants_short has changed. */
bool pace_update(struct pace *pace, struct pace_reading reading);

#endif
