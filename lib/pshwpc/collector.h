/* The library's line to its collector: a psrun that measures and writes on its behalf, so that
 * none of psrun's libraries enters the program. One thread at a time may call these. */
#ifndef LIB_PSHWPC_COLLECTOR_H
#define LIB_PSHWPC_COLLECTOR_H

#include "lib/pshwpc/descriptor.h"
#include "lib/pshwpc/protocol.h"

/* The descriptors that switch a region's events. */
struct switches {
        size_t count;
        struct descriptor events[REGION_SWITCHES_MAX];
};

/* The collector is no child of the program, and ends when *socket is closed. */
int collector_launch(struct descriptor *socket);

/* *reply is valid until the next call. switches may be NULL. */
int collector_ask(int socket, const struct region_request *request,
                  const struct region_reply **reply, struct switches *switches);

#endif
