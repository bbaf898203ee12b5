/* Telling psrun of executable memory before any sample that needs it, so that nothing is unknown
 * however soon the process dies. Call those that take a ring with all signals blocked. */
#ifndef PSRUN_AGENT_MAPS_H
#define PSRUN_AGENT_MAPS_H

#include "psrun/agent/ring.h"

/* Whole pages of a file, mapped for execution. */
struct code_segment {
        uint64_t start;
        uint64_t end;
        uint64_t file_offset;
};

/* Sees to it that psrun knows what is at address. */
void maps_cover(struct agent_ring *ring, uint64_t address);
/* Tells psrun of a segment that was just mapped. */
void maps_announce(struct agent_ring *ring, struct code_segment segment);
/* Something was unmapped or replaced: each mapping is checked again before its next sample. */
void maps_doubt(void);
/* Something may have been mapped unannounced: all mappings are read, as soon as that is cheap. */
void maps_want_scan(void);
/* In a forked child: psrun knows nothing of this process. */
void maps_forget(void);

#endif
