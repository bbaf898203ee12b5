/* Following the libraries that the dynamic linker loads and unloads. */
#ifndef PSRUN_AGENT_LOADER_H
#define PSRUN_AGENT_LOADER_H

/* Tells psrun of what was loaded since the last call. The first call is for when psrun has been
 * told of all that is mapped. */
void loader_follow(void);

#endif
