/* Standing in front of C++'s new and delete, where the allocator has its own. */
#ifndef PSRUN_AGENT_HEAP_OPERATORS_H
#define PSRUN_AGENT_HEAP_OPERATORS_H

/* Call it once, while there is one thread, after allocator_locate and before tracker_start. */
void operators_start(void);

#endif
