/* Bringing the agent's wrappers to libraries that are loaded with RTLD_DEEPBIND. */
#ifndef PSRUN_AGENT_REBIND_H
#define PSRUN_AGENT_REBIND_H

/* As the agent starts. The libraries that are loaded by then need nothing. */
void rebind_start(void);
/* For the library that holds the address, once it is relocated and before its constructors. */
void rebind_library(const void *address);

#endif
