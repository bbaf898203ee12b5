/* A thread's end of its ring. */
#include "psrun/agent/ring.h"

#include <string.h>

#include "psprof/clock.h"
#include "psrun/agent/agent.h"

#define PATIENCE_NS (100 * NS_PER_MS)
#define NAP_NS 200000
/* psrun is woken when this part of a ring is full. */
#define WAKING_FRACTION 8

void ring_release_stale(void)
{
        uint32_t used = agent.channel->slots_used;

        for (uint32_t i = 0; i < used && i < agent.settings.slot_count; i++)
                if (agent.channel->slots[i].owner_pid == agent.pid)
                        agent.channel->slots[i].owner_pid = 0;
}

static bool claim(uint32_t index)
{
        _Atomic int32_t *owner = &agent.channel->slots[index].owner_pid;
        uint32_t used = agent.channel->slots_used;

        if (*owner != 0 || !atomic_compare_exchange_strong(owner, &(int32_t){0}, agent.pid))
                return false;
        while (used <= index &&
               !atomic_compare_exchange_weak(&agent.channel->slots_used, &used, index + 1))
                continue;
        return true;
}

bool ring_open(struct agent_ring *ring)
{
        uint64_t size = agent.settings.ring_bytes;
        uint32_t index = 0;

        *ring = (struct agent_ring){.tid = agent_thread_id(), .patience_ns = PATIENCE_NS};
        while (index < agent.settings.slot_count && !claim(index))
                index++;
        if (index == agent.settings.slot_count) {
                channel_count_add(&agent.channel->threads_without_slot, 1);
                return false;
        }
        struct channel_slot *slot = &agent.channel->slots[index];

        ring->bytes = agent_map_channel(CHANNEL_BYTES + index * size, size);
        if (!ring->bytes) {
                slot->owner_pid = 0;
                channel_count_add(&agent.channel->threads_without_mapping, 1);
                return false;
        }
        madvise(ring->bytes, size, MADV_DONTFORK);
        ring->slot = slot;
        ring->written = slot->written & ~(uint64_t)(MESSAGE_ALIGNMENT - 1);
        ring->origin = slot->origin & ~(uint64_t)(MESSAGE_ALIGNMENT - 1);
        return true;
}

void ring_close(struct agent_ring *ring)
{
        if (!ring->slot)
                return;
        kernel_unmap(ring->bytes, agent.settings.ring_bytes);
        ring->slot->owner_pid = 0;
        ring->slot = NULL;
}

void ring_wake_psrun(void)
{
        if (agent.channel->wakeup != 1 && atomic_exchange(&agent.channel->wakeup, 1) != 1)
                kernel_wake(&agent.channel->wakeup);
}

static struct message *next_message(const struct agent_ring *ring)
{
        return (void *)(ring->bytes +
                        ((ring->written - ring->origin) & (agent.settings.ring_bytes - 1)));
}

static void *try_to_reserve(struct agent_ring *ring, uint64_t size)
{
        uint64_t capacity = agent.settings.ring_bytes;
        uint64_t used = ring->written - ring->slot->consumed;

        /* Starting over keeps all but the first pages of the ring untouched. */
        if (used == 0) {
                ring->origin = ring->written;
                atomic_store_explicit(&ring->slot->origin, ring->origin, memory_order_relaxed);
        }
        uint64_t to_end = capacity - (uint64_t)((unsigned char *)next_message(ring) - ring->bytes);
        uint64_t padding = size > to_end ? to_end : 0;

        if (used > capacity || used + padding + size > capacity)
                return NULL;
        if (padding)
                ring_commit(ring, MESSAGE_PADDING, (uint32_t)(padding - sizeof(struct message)));
        return next_message(ring) + 1;
}

static void *wait_for_room(struct agent_ring *ring, uint64_t size)
{
        uint64_t deadline_ns = clock_now_ns() + ring->patience_ns;
        void *body = NULL;

        ring_wake_psrun();
        if (agent_is_orphaned())
                return NULL;
        while (!body && clock_now_ns() < deadline_ns) {
                kernel_call(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NS}, NULL);
                body = try_to_reserve(ring, size);
        }
        return body;
}

void *ring_reserve(struct agent_ring *ring, uint32_t body_bytes)
{
        if (!ring->slot)
                return NULL;
        void *body = try_to_reserve(ring, message_bytes(body_bytes));

        if (!body && !ring->stalled)
                body = wait_for_room(ring, message_bytes(body_bytes));
        ring->stalled = !body;
        return body;
}

void ring_commit(struct agent_ring *ring, enum message_kind kind, uint32_t body_bytes)
{
        *next_message(ring) =
                (struct message){kind, body_bytes, agent.pid, ring->tid, clock_now_ns()};
        ring->written += message_bytes(body_bytes);
        atomic_store_explicit(&ring->slot->written, ring->written, memory_order_release);
        if (ring->written - ring->slot->consumed > agent.settings.ring_bytes / WAKING_FRACTION)
                ring_wake_psrun();
}

bool ring_send(struct agent_ring *ring, enum message_kind kind, const void *body,
               uint32_t body_bytes)
{
        void *room = ring_reserve(ring, body_bytes);

        if (!room)
                return false;
        memcpy(room, body, body_bytes);
        ring_commit(ring, kind, body_bytes);
        return true;
}
