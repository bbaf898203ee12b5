/* A ring for each CPU, as large as the measurement wants and the user's locked memory allows. */
#ifndef PSRUN_SOURCE_PERF_BUFFERS_H
#define PSRUN_SOURCE_PERF_BUFFERS_H

#include "psrun/source/perf/cpus.h"
#include "psrun/source/perf/ring.h"
#include "psrun/stream/measurement.h"

struct buffers {
        cpu_vec cpus;
        VEC(struct ring) rings; /* one for each of cpus */
        int wake_fd;            /* polls readable when a ring is filling */
        bool shrunk;            /* for want of locked memory */
};

/* sample_size is in bytes. buffers_deinit is due after a failure too. */
bool buffers_init(struct buffers *buffers, const struct measurement *measurement,
                  size_t sample_size, struct error *err);
void buffers_deinit(struct buffers *buffers);

#endif
