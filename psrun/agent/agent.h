/* The agent: a library that psrun preloads into a program, to copy samples out of it. */
#ifndef PSRUN_AGENT_AGENT_H
#define PSRUN_AGENT_AGENT_H

#include "psrun/agent/channel.h"
#include "psrun/agent/kernel.h"

#define CHANNEL_ADDRESS_MAX 80

struct agent {
        struct channel *channel;           /* NULL while the agent does nothing */
        struct channel_settings settings;  /* a copy that was checked */
        char library[PATH_MAX];            /* as LD_PRELOAD named it */
        char address[CHANNEL_ADDRESS_MAX]; /* the value of CHANNEL_VARIABLE */
        pid_t own_pid;                     /* as getpid gives it */
        int32_t pid;                       /* as psrun knows it */
};

extern struct agent agent;

/* Starts the agent, once, if psrun can be reached. */
void agent_start(void);
/* False also in a child made by vfork or clone, where the agent's state is the parent's. */
bool agent_is_active(void);

/* Whether psrun still runs, and this process may still open the channel. */
bool agent_can_reach_psrun(void);
/* Whether psrun has stopped reading for good, or was killed. */
bool agent_is_orphaned(void);
/* Maps a part of the channel, or gives NULL. No descriptor stays open. */
void *agent_map_channel(uint64_t offset, size_t size);
/* The calling thread's id as psrun knows it, which differs inside a PID namespace. */
int32_t agent_thread_id(void);

#endif
