/* A thread that empties the rings into a backlog whenever one is filling.
 *
 * A ring of stacks lasts some tens of milliseconds. psrun's main thread is away for longer when it
 * writes a document, and among hundreds of runnable threads it waits a hundred times as long as it
 * has worked. This thread does little else than copy. Where even that is too much, it has the
 * kernel take short stacks, of which a ring holds seconds. */
#ifndef PSRUN_SOURCE_PERF_COPIER_H
#define PSRUN_SOURCE_PERF_COPIER_H

#include <pthread.h>

#include "psrun/source/perf/backlog.h"
#include "psrun/source/perf/pace.h"
#include "psrun/source/perf/probes.h"

/* It cannot be moved. */
struct copier {
        struct buffers *buffers; /* NULL unless it runs */
        struct probes *probes;
        struct pace pace;
        uint64_t switched_ns; /* when the twins last changed places */
        size_t threads;       /* as in a pace_reading */
        struct backlog backlog;
        bool is_backlog_full; /* so the rings may hold samples from before switched_ns */
        pthread_t thread;
        pthread_mutex_t lock; /* of the rings, and of adding to the backlog */
        int wake_fd;          /* polls readable when delivering is due */
        int stop_fd;
        atomic_bool found_full_ring;
        _Atomic uint64_t delivered_ns;
        _Atomic int urgent_turns; /* the next so many readings of the rings are delivered at once */
};

/* Takes over the rings and their wake_fd. False if there is no thread or memory to spare, and the
 * caller must then read them itself. Call it after attaching. */
bool copier_start(struct copier *copier, struct buffers *buffers, struct probes *probes,
                  const struct target *target);
/* All zeroes can be stopped too. */
void copier_stop(struct copier *copier);

/* Whether all that waits is a few, recent samples. If not, call copier_deliver. */
bool copier_can_wait(struct copier *copier);
/* Delivers all that the rings held at the call, in the order of ring_merge. Tells whether a ring
 * has been full since the last call. */
bool copier_deliver(struct copier *copier, backlog_reader *reader, void *context);

#endif
