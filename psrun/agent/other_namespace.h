/* Following the threads of libraries that dlmopen loads. */
#ifndef PSRUN_AGENT_OTHER_NAMESPACE_H
#define PSRUN_AGENT_OTHER_NAMESPACE_H

#include <dlfcn.h>

/* The function that the agent's dlmopen jumps to, for these arguments. */
__typeof__(dlmopen) *other_namespace_opener(Lmid_t space, const char *file);

#endif
