/* Keeping a thread's events its own, on kernels before Linux 6.12.
 *
 * When a CPU switches between a thread and one that has inherited all its events, the kernel just
 * trades their sets. The parent's part-used period then ends with each short child, and a parent
 * that works less than a period between children is never sampled. A thread with one more event,
 * which is not inherited, is left out of that trade. */
#ifndef PSRUN_SOURCE_PERF_ANCHORS_H
#define PSRUN_SOURCE_PERF_ANCHORS_H

#include "psprof/table.h"
#include "psrun/stream/record.h"

struct anchors {
        struct table parents;
        size_t open_count;
};

void anchors_init(struct anchors *anchors);
void anchors_deinit(struct anchors *anchors);

/* Does nothing if the thread has ended, has an anchor, or would take too many descriptors. */
void anchors_add(struct anchors *anchors, int32_t tid);
/* Anchors the threads that keep starting others, and forgets those that end. */
void anchors_observe(struct anchors *anchors, const struct record *record);

#endif
