/* Following the program into the threads that it creates. */
#ifndef PSRUN_AGENT_CREATE_H
#define PSRUN_AGENT_CREATE_H

#include <dlfcn.h>

#include "psrun/agent/thread.h"

/* A pthread_create that samples the threads of another link-map namespace, or NULL. is_new tells
 * that the namespace has just been made. One thread at a time may ask. */
void *create_wrapper_for(Lmid_t space, bool is_new, struct thread_library library);

#endif
