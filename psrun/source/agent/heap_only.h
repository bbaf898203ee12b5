/* Beside class perf, the agent is loaded for the heap alone. This sink marks what it tells of its
 * processes as being for the heap, and drops what would be about samples of the CPU. */
#ifndef PSRUN_SOURCE_AGENT_HEAP_ONLY_H
#define PSRUN_SOURCE_AGENT_HEAP_ONLY_H

#include "psrun/stream/record.h"

struct heap_only {
        struct sink sink;
        struct sink *next;
};

void heap_only_init(struct heap_only *filter, struct sink *next);

#endif
