/* Following the libraries that the dynamic linker loads and unloads. */
#ifndef PSRUN_AGENT_LOADER_H
#define PSRUN_AGENT_LOADER_H

/* Once psrun has been told of all that is mapped now. */
void loader_start(void);

#endif
