/* The agent: a library that psrun preloads into a program, to copy samples out of it. */
#ifndef PSRUN_AGENT_AGENT_H
#define PSRUN_AGENT_AGENT_H

#include "psrun/agent/channel.h"
#include "psrun/agent/kernel.h"

#define CHANNEL_ADDRESS_MAX 80

struct agent {
        struct channel *channel;              /* NULL while the agent does nothing */
        struct channel_settings settings;     /* a copy that was checked */
        char library[PATH_MAX];               /* as LD_PRELOAD named it */
        char address[CHANNEL_ADDRESS_MAX];    /* the value of CHANNEL_VARIABLE */
        pid_t own_pid;                        /* as getpid gives it */
        int32_t pid;                          /* as psrun knows it */
        _Atomic uint64_t address_space_bytes; /* what agent_reserve_address_space has granted */
        /* Once retired, the agent makes no system call. Until then, a thread counts itself busy
         * before it looks at the flag, so that the retiring one can wait for it. */
        atomic_bool is_retired;
        _Atomic uint32_t busy_threads;
        pid_t confined_child; /* made by vfork or clone, and under a seccomp filter that kills */
};

extern struct agent agent;

/* False if psrun cannot be reached, or has finished. */
bool agent_open_channel(void);
/* At the start, and in a forked child. */
void agent_enter_process(void);
/* False once retired, and in a child made by vfork or clone, where the agent's state is the
 * parent's. */
bool agent_is_active(void);

/* These bracket work that the agent's retirement must wait for. False if it has retired. */
bool agent_enter(void);
void agent_leave(void);

/* Whether psrun still runs, and this process may still open the channel. */
bool agent_can_reach_psrun(void);
/* Whether psrun has stopped reading for good, or was killed. */
bool agent_is_orphaned(void);
/* Maps a part of the channel, or gives NULL. No descriptor stays open. */
void *agent_map_channel(uint64_t offset, size_t size);
/* Before a fork, or an exec that will load the agent. Safe after vfork. */
void agent_expect_process(void);
/* Adds the thread's CPU time since that reading to a count of time that is not sampled. */
void agent_count_time(struct channel_count *count, uint64_t since_ns);
/* The calling thread's id as psrun knows it, which differs inside a PID namespace. */
int32_t agent_thread_id(void);

/* Under ulimit -v, the agent takes at most an eighth of the limit. False if this would pass that.
 */
bool agent_reserve_address_space(uint64_t bytes);
void agent_release_address_space(uint64_t bytes);

#endif
