/* Sampling the heap. Only agent-heap.so has these functions, and with them a malloc: in agent.so
 * they are NULL. */
#ifndef PSRUN_AGENT_HEAP_H
#define PSRUN_AGENT_HEAP_H

/* In every process that loads the agent, before any plug-in is loaded. A second call does nothing.
 */
__attribute__((weak, visibility("hidden"))) void heap_prepare(void);
/* Once the first thread has begun. */
__attribute__((weak, visibility("hidden"))) void heap_start(void);
__attribute__((weak, visibility("hidden"))) void heap_restart_in_child(void);

#endif
