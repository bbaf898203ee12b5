/* Accounts for the samples that the kernel lost or never took. */
#ifndef PSRUN_SOURCE_PERF_SHORTFALL_H
#define PSRUN_SOURCE_PERF_SHORTFALL_H

#include "psrun/source/perf/follower.h"
#include "psrun/source/perf/probes.h"

struct shortfall {
        const struct measurement *measurement;
        const struct probes *probes;
        struct follower *follower;
        struct probe_totals *reported; /* for each probe */
        uint64_t *throttled_since_ns;  /* for each ring */
        uint64_t throttled_ns;
        bool overflowed;    /* since the last report */
        bool tracking_lost; /* the same */
        uint64_t *samples;  /* by event, since the start; the reader of the rings counts them */
        bool ever_lost;
};

void shortfall_init(struct shortfall *shortfall, const struct measurement *measurement,
                    const struct probes *probes, struct follower *follower);
void shortfall_deinit(struct shortfall *shortfall);

/* loss has its event, or PROBE_TRACKER. */
void shortfall_add_loss(struct shortfall *shortfall, struct record *loss);
void shortfall_add_throttling(struct shortfall *shortfall, size_t ring, bool begins,
                              uint64_t time_ns);
/* Call it before the rings are drained: the kernel tells of a loss only with its next record. */
void shortfall_notice_full_rings(struct shortfall *shortfall);
/* Gives the recorder the losses and remarks since the last call. */
void shortfall_report(struct shortfall *shortfall, bool final);

#endif
