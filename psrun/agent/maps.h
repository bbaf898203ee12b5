/* Telling psrun of executable memory before any sample that needs it, so that nothing is unknown
 * however soon the process dies. Call these with all signals blocked. */
#ifndef PSRUN_AGENT_MAPS_H
#define PSRUN_AGENT_MAPS_H

#include "psrun/agent/ring.h"

/* Sends what is new, if address lies outside all that psrun knows or a library came or went. */
void maps_cover(struct ring *ring, uint64_t address);
/* Has the next maps_cover look again. */
void maps_doubt(void);
/* In a forked child: psrun knows nothing of this process. */
void maps_forget(void);

#endif
