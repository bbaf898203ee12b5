/* Accounts for the samples that the kernel lost or never took. */
#ifndef PSRUN_SOURCE_PERF_LOSS_H
#define PSRUN_SOURCE_PERF_LOSS_H

#include "psrun/source/perf/follower.h"
#include "psrun/source/perf/probes.h"

struct losses {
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
        bool ever_throttled;
};

void losses_init(struct losses *losses, const struct measurement *measurement,
                 const struct probes *probes, struct follower *follower);
void losses_deinit(struct losses *losses);

/* loss has its event, or PROBE_TRACKER. */
void losses_add_loss(struct losses *losses, struct record *loss);
void losses_add_throttling(struct losses *losses, size_t ring, bool begins, uint64_t time_ns);
/* Gives the sink the losses and diagnostics since the last call. */
void losses_report(struct losses *losses, bool final);

#endif
