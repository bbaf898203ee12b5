/* Gets the probes onto processes that are running already, or onto the whole machine. */
#ifndef PSRUN_SOURCE_PERF_ATTACHER_H
#define PSRUN_SOURCE_PERF_ATTACHER_H

#include "psrun/source/finder.h"
#include "psrun/source/perf/follower.h"
#include "psrun/source/perf/probes.h"

struct unsettled_process {
        int32_t pid;
        bool by_name;
        uint64_t began_ns;
        uint64_t certain_ns; /* the latest of its threads' */
        bool escaped;        /* in the last pass, a thread ended before it was attached to */
};

struct attacher {
        struct probes *probes;
        struct follower *follower;
        void (*read_rings)(void *context);
        void *context;
        /* Those that may have threads which began during the attaching, and so lack events. */
        VEC(struct unsettled_process) unsettled;
        struct finder finder;
};

void attacher_deinit(struct attacher *attacher);

/* Attaches to the follower's target. */
bool attacher_start(struct attacher *attacher, struct error *err);
/* Attaches to threads that slipped through, and to new processes with a wanted name. Returns how
 * soon it should be called again. */
uint64_t attacher_update(struct attacher *attacher);

#endif
