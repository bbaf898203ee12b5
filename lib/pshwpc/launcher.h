/* The library's line to a psrun that launched this process, or one of its ancestors. */
#ifndef LIB_PSHWPC_LAUNCHER_H
#define LIB_PSHWPC_LAUNCHER_H

#include "lib/pshwpc/protocol.h"

/* A socket, or -1 if there is no such psrun. */
int launcher_find(void);
/* Returns once the vote has taken effect, or psrun has stopped measuring. */
void launcher_vote(int socket, enum pause_vote vote);

#endif
