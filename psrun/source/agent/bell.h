/* The agent keeps no descriptor of psrun's, so it rings a futex. A thread turns that into a
 * descriptor that psrun can poll, and is also how the agent learns that psrun has died. */
#ifndef PSRUN_SOURCE_AGENT_BELL_H
#define PSRUN_SOURCE_AGENT_BELL_H

#include <pthread.h>

#include "psprof/error.h"
#include "psrun/agent/channel.h"

struct bell {
        struct channel *channel; /* NULL unless the thread runs */
        int fd;                  /* readable after a ring */
        pthread_t thread;
        atomic_bool stopping;
};

/* bell must stay where it is. */
bool bell_init(struct bell *bell, struct channel *channel, struct error *err);
void bell_deinit(struct bell *bell);

/* Makes the descriptor unreadable until the next ring. */
void bell_silence(struct bell *bell);

#endif
