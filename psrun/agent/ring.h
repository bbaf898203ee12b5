/* A thread's end of its ring. Call these with all signals blocked. */
#ifndef PSRUN_AGENT_RING_H
#define PSRUN_AGENT_RING_H

#include "psrun/agent/channel.h"

struct agent_ring {
        struct channel_slot *slot; /* NULL if closed */
        unsigned char *bytes;
        int32_t tid;
        uint64_t written;
        uint64_t origin;
        uint64_t patience_ns; /* for which it waits for room */
        bool stalled;         /* psrun was waited for in vain */
};

/* Frees the slots of an earlier program with this pid. */
void ring_release_stale(void);
/* Tells psrun the cause if it fails. */
bool ring_open(struct agent_ring *ring);
void ring_close(struct agent_ring *ring);

/* Room for a message's body, or NULL if the ring stays full for a short while. ring_commit sends
 * it, with at most that many bytes. */
void *ring_reserve(struct agent_ring *ring, uint32_t body_bytes);
void ring_commit(struct agent_ring *ring, enum message_kind kind, uint32_t body_bytes);
bool ring_send(struct agent_ring *ring, enum message_kind kind, const void *body,
               uint32_t body_bytes);

void ring_wake_psrun(void);

#endif
