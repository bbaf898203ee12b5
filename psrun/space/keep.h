/* Keeping copies of sampled binaries by build ID, so that a report outlives a rebuild. */
#ifndef PSRUN_SPACE_KEEP_H
#define PSRUN_SPACE_KEEP_H

#include "psrun/space/image.h"

/* Past this, the copies that were used longest ago are removed. */
#define KEPT_BYTES_MAX (UINT64_C(2) << 30)

/* Copies are made by threads of their own, so that sampling goes on. All zeroes is an idle keeper.
 */
struct keeper {
        VEC(struct keep_job *) jobs;
        bool failed;
        struct error failure; /* the first */
};

/* Starts to keep a file and the debug files that it links to, if a report could not find it, or if
 * it has a build ID and the user could replace it. */
void keeper_add(struct keeper *keeper, struct image *image);
/* Whether any of its threads has yet to end. */
bool keeper_is_busy(struct keeper *keeper);
/* Waits for all copies, and leaves the keeper idle. False if one has failed since the last call. */
bool keeper_finish(struct keeper *keeper, struct error *err);
/* The clause of DIAG_BINARY_NOT_KEPT that says how to avoid that failure, or "". */
const char *keeper_remedy(const struct error *err);

/* Removes the oldest copies in folder until the others fit in limit_bytes. */
void keep_prune(const char *folder, uint64_t limit_bytes);

#endif
