/* Sampling one thread of a running process, through one ring whatever the number of CPUs. */
#ifndef PSRUN_REGION_SAMPLER_H
#define PSRUN_REGION_SAMPLER_H

#include "psrun/record/recorder.h"
#include "psrun/source/perf/decode.h"
#include "psrun/source/perf/ring.h"

struct sampled_part {
        int fd;
        uint32_t event;
        uint64_t id;
        uint64_t lost; /* as much as the recorder has been told */
};

struct address_span {
        uint64_t start;
        uint64_t size;
};

/* All zeroes is closed. */
struct sampler {
        struct recorder *recorder;
        int32_t pid;
        struct sample_layout layout;
        struct ring ring;
        int tracker_fd;
        VEC(struct sampled_part) parts; /* they start stopped */
        VEC(struct address_span) mapped;
        bool counts_losses;
        bool has_looked; /* at the process's mappings, during this drain */
};

/* sampler_deinit is due after a failure too. */
bool sampler_init(struct sampler *sampler, const struct measurement *measurement,
                  struct recorder *recorder, int32_t pid, int32_t tid, struct error *err);
void sampler_deinit(struct sampler *sampler);

void sampler_drain(struct sampler *sampler);

#endif
