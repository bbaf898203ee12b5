/* Telling psrun of sampled blocks as they come and go. All of these leave errno alone. */
#ifndef PSRUN_AGENT_HEAP_TRACKER_H
#define PSRUN_AGENT_HEAP_TRACKER_H

#include "psrun/agent/heap/blocks.h"
#include "psrun/agent/heap/choice.h"

/* At the agent's start, and in a forked child. Until then nothing is sampled. */
void tracker_start(void);
void tracker_restart_in_child(void);

/* After an allocation that choice_passes_over did not pass: samples it if it is chosen. Gives the
 * block, which may be NULL. */
void *tracker_consider(void *block, size_t size);
/* Before a block is freed, since another thread may then get its address. True if it was sampled.
 */
bool tracker_release(void *block);
/* For a change that no choice decides. A mapping's beginning has a stack. */
void tracker_tell(enum heap_change change, const void *address, size_t size);
/* Whether this process has told of any mapping. */
bool tracker_has_mappings(void);

#endif
