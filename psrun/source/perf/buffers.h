/* A ring for each CPU, or one for a region, as large as the measurement wants and the user's locked
 * memory allows. */
#ifndef PSRUN_SOURCE_PERF_BUFFERS_H
#define PSRUN_SOURCE_PERF_BUFFERS_H

#include "psrun/proc/cpus.h"
#include "psrun/source/perf/ring.h"
#include "psrun/stream/measurement.h"

struct buffers {
        bool is_region; /* its one CPU is EVENT_ANY, and there is no wake_fd */
        cpu_vec cpus;
        VEC(struct ring) rings; /* one for each of cpus */
        int wake_fd;            /* polls readable when a ring is filling */
        bool shrunk;            /* for want of locked memory */
};

/* sample_size is in bytes. buffers_deinit is due after a failure too. */
bool buffers_init(struct buffers *buffers, const struct measurement *measurement,
                  const struct target *target, size_t sample_size, struct error *err);
void buffers_deinit(struct buffers *buffers);

/* The bytes that the kernel can still write into the fullest ring. Ask before the rings are
 * drained: the kernel tells of a loss only with its next record. */
size_t buffers_least_room(const struct buffers *buffers);

#endif
