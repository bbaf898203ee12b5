/* Telling psrun of sampled blocks.
 *
 * A process has one ring for its heap, apart from its threads' rings. A block may be freed by any
 * thread, also by one that has no ring or is ending, and psrun must hear of each block in order. */
#include "psrun/agent/heap/tracker.h"

#include "psprof/number.h"
#include "psrun/agent/agent.h"
#include "psrun/agent/heap/arch_context.h"
#include "psrun/agent/sample.h"
#include "psrun/agent/signals.h"
#include "psrun/agent/thread.h"

/* A lost free would show as a leak, so the heap waits longer for psrun than a sample does. */
#define PATIENCE_NS (2 * NS_PER_SECOND)
/* The interval doubles after so many samples, until it is the last one. */
#define SAMPLES_AT_AN_INTERVAL 512

static _Atomic uint64_t interval; /* 0 until the start */
static uint32_t sample_count;
static struct agent_ring ring;
static _Atomic uint32_t lock; /* of the ring and the set of blocks */
static atomic_bool has_mappings;

struct locked_section {
        int saved_errno;
        uint64_t mask;
};

/* False in a child made by vfork or clone, whose heap is not followed, and once retired. */
static bool begin(struct locked_section *section)
{
        section->saved_errno = errno;
        if (!interval || agent_is_orphaned() || !agent_enter())
                return false;
        if (!agent_is_active()) {
                agent_leave();
                return false;
        }
        section->mask = signals_block_all();
        kernel_lock(&lock);
        ring.tid = thread_id();
        return true;
}

static void end(const struct locked_section *section)
{
        kernel_unlock(&lock);
        agent_leave();
        signals_restore(section->mask);
        errno = section->saved_errno;
}

/* The registers are this function's own, so its frame must stay while the stack is copied. */
static bool send_with_stack(const struct message_heap *message)
{
        struct message_context context = {0};

        arch_take_context(&context);
        return sample_send_heap(&ring, message, &context, thread_stack());
}

static bool send(struct message_heap message)
{
        bool is_sent = heap_change_has_stack((enum heap_change)message.change)
                               ? send_with_stack(&message)
                               : ring_send(&ring, MESSAGE_HEAP, &message, sizeof(message));

        if (!is_sent)
                channel_count_add(&agent.channel->lost_heap_changes, 1);
        return is_sent;
}

static void add_block(struct message_heap message)
{
        if (!blocks_make_room())
                channel_count_add(&agent.channel->heaps_without_room, 1);
        else if (send(message))
                blocks_add((const void *)message.address);
        if (++sample_count % SAMPLES_AT_AN_INTERVAL == 0 && interval < agent.settings.heap_interval)
                interval *= 2;
}

static void tell(struct message_heap message)
{
        enum heap_change change = (enum heap_change)message.change;
        struct locked_section section;

        if ((heap_change_has_stack(change) && interval && agent.channel->state == CHANNEL_PAUSED) ||
            !begin(&section))
                return;
        if (change == HEAP_ALLOCATED || change == HEAP_NOT_FREED)
                add_block(message);
        else if (send(message) && change == HEAP_MAPPED)
                has_mappings = true;
        end(&section);
}

void tracker_tell(enum heap_change change, const void *address, size_t size)
{
        tell((struct message_heap){(uintptr_t)address, size, change});
}

void *tracker_consider(void *block, size_t size)
{
        uint64_t chosen_by = block && interval ? choice_takes(size, interval) : 0;

        if (chosen_by)
                tell((struct message_heap){(uintptr_t)block, size, HEAP_ALLOCATED,
                                           (uint32_t)chosen_by});
        return block;
}

bool tracker_release(void *block)
{
        struct locked_section section;

        if (!blocks_likely_hold(block) || !begin(&section))
                return false;
        bool was_sampled = blocks_remove(block);

        if (was_sampled)
                send((struct message_heap){(uintptr_t)block, .change = HEAP_FREED});
        end(&section);
        return was_sampled;
}

bool tracker_has_mappings(void)
{
        return has_mappings;
}

static void open_ring(void)
{
        bool has_room = agent_reserve_address_space(agent.settings.ring_bytes);

        if (has_room && ring_open(&ring)) {
                ring.patience_ns = PATIENCE_NS;
                interval = agent.settings.first_heap_interval;
                return;
        }
        if (has_room)
                agent_release_address_space(agent.settings.ring_bytes);
        channel_count_add(&agent.channel->heaps_without_room, 1);
}

void tracker_start(void)
{
        if (agent.settings.heap_interval)
                open_ring();
}

void tracker_restart_in_child(void)
{
        if (interval)
                agent_release_address_space(agent.settings.ring_bytes);
        interval = sample_count = 0;
        lock = LOCK_FREE;
        has_mappings = false;
        blocks_forget();
        choice_start_afresh();
        if (!agent_is_orphaned())
                tracker_start();
}
