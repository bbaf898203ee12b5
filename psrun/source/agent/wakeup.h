/* The agent keeps no descriptor of psrun's, so it rings a futex. A thread turns that into a
 * descriptor that psrun can poll, and is also how the agent learns that psrun has died. */
#ifndef PSRUN_SOURCE_AGENT_WAKEUP_H
#define PSRUN_SOURCE_AGENT_WAKEUP_H

#include <pthread.h>

#include "psprof/error.h"
#include "psrun/agent/channel.h"

struct wakeup {
        struct channel *channel; /* NULL unless the thread runs */
        int fd;                  /* readable after a ring */
        pthread_t thread;
        atomic_bool stopping;
};

/* wakeup must stay where it is. */
bool wakeup_init(struct wakeup *wakeup, struct channel *channel, struct error *err);
void wakeup_deinit(struct wakeup *wakeup);

/* Makes the descriptor unreadable until the next ring. */
void wakeup_clear(struct wakeup *wakeup);

#endif
