/* The memory that psrun shares with the agent in each of the program's processes.
 *
 * It is one anonymous file: a struct channel, then a ring for each slot. A thread owns a slot, and
 * is the only writer of its ring, so one that is stopped or killed holds up no other. The program
 * can overwrite any of it, and neither side may come to harm by that. */
#ifndef PSRUN_AGENT_CHANNEL_H
#define PSRUN_AGENT_CHANNEL_H

#include <limits.h>
#include <stdatomic.h>

#include "psprof/papi_module.h"
#include "psrun/agent/preload_check.h"
#include "psrun/stream/record.h"

/* Set to "INODE:PATH" of the channel, beside an LD_PRELOAD that begins with the agent. */
#define CHANNEL_VARIABLE "PSPROF_AGENT"

#define CHANNEL_EVENTS_MAX OVERFLOW_EVENTS_MAX
#define CHANNEL_SLOTS_MAX 8192
#define CHANNEL_SKIPS_MAX 64
/* Where the rings begin: a multiple of every page size. */
#define CHANNEL_BYTES (640 << 10)
/* Both are powers of two. A ring's pages take memory only once they are used. */
#define CHANNEL_RING_BYTES (256 << 10)
#define CHANNEL_RING_BYTES_WITH_STACKS (2 << 20)
/* Leaves room for the rest of the message. */
#define CHANNEL_STACK_BYTES_MAX (CHANNEL_RING_BYTES_WITH_STACKS - 4096)

struct channel_settings {
        uint64_t checksum; /* of the rest */
        uint32_t slot_count;
        uint32_t ring_bytes;
        bool stacks;
        bool uses_hardware;
        bool timer_counts_system_time;
        uint32_t timer_event;
        uint64_t timer_period_ns;                    /* 0 if no event is a clock */
        struct overflow_events counters;             /* none in class itimer */
        uint32_t counter_events[CHANNEL_EVENTS_MAX]; /* the measured event that each is a part of */
        uint64_t heap_interval;                      /* in bytes; 0 without --heap */
        uint64_t first_heap_interval;                /* that over a power of two */
        struct file_identity loader;
        char papi_module[PATH_MAX];
};

/* Positions count bytes and only grow. Position P is at offset (P - origin) % ring_bytes. */
struct channel_slot {
        _Alignas(64) _Atomic int32_t owner_pid; /* 0 if free */
        _Atomic uint64_t written;
        _Atomic uint64_t consumed;
        _Atomic uint64_t origin; /* moves only while the ring is empty */
};

/* A count that shows when it has been overwritten: proof is value * CHANNEL_PROOF. */
struct channel_count {
        _Atomic uint64_t value;
        _Atomic uint64_t proof;
};
#define CHANNEL_PROOF UINT64_C(0x9e3779b97f4a7c15)

/* A program that was started without the agent. */
struct channel_skip {
        _Atomic uint64_t claim; /* the checksum of program */
        struct skipped_program {
                uint32_t verdict;
                char path[252];
        } program;
};

enum channel_state { CHANNEL_SAMPLING, CHANNEL_PAUSED = 0x50415553, CHANNEL_CLOSED = 0x434c4f53 };

struct channel {
        struct channel_settings settings;
        _Atomic uint32_t state;
        _Atomic uint32_t psrun_tid;  /* a robust futex: the kernel marks it when psrun dies */
        _Atomic uint32_t wakeup;     /* a futex, set to 1 to wake psrun */
        _Atomic uint32_t slots_used; /* none from here on has been */
        /* While fewer have arrived than were expected, some agent has yet to report. */
        _Atomic uint64_t last_expected_ns;
        _Atomic uint32_t expected_processes;
        _Atomic uint32_t arrived_processes;
        struct channel_count constructors_ns; /* the CPU time of those that preceded the agent */
        struct channel_count papi_start_ns;
        struct channel_count interrupted_calls;
        struct channel_count lost_samples[CHANNEL_EVENTS_MAX];
        struct channel_count threads_without_slot;
        struct channel_count threads_without_mapping;
        struct channel_count threads_without_address_space;
        struct channel_count skips_without_room;
        struct channel_count lost_heap_changes;
        struct channel_count heaps_without_room;
        struct channel_skip skips[CHANNEL_SKIPS_MAX];
        struct channel_slot slots[CHANNEL_SLOTS_MAX];
};
_Static_assert(sizeof(struct channel) <= CHANNEL_BYTES, "the rings would overlap the slots");

/* Odd values, which stray bytes are unlikely to hold. */
enum message_kind {
        MESSAGE_PADDING = 0x70735a00, /* fills the end of the ring */
        MESSAGE_SAMPLE,               /* message_sample; with stacks, message_context and bytes */
        MESSAGE_MAPPING,              /* a line of /proc/self/maps, with a closing NUL */
        MESSAGE_MAPS_UNREADABLE,      /* nothing */
        MESSAGE_EXEC,                 /* message_thread, as have the next four */
        MESSAGE_FORK,
        MESSAGE_THREAD_START,
        MESSAGE_THREAD_STATUS,
        MESSAGE_THREAD_END,
        MESSAGE_AGENT_READS, /* message_reads */
        MESSAGE_HEAP, /* message_heap; if its change has a stack, message_context and bytes */
        MESSAGE_KIND_END,
};

/* Each message takes a multiple of this, so that padding always has room for its header. */
#define MESSAGE_ALIGNMENT 32

struct message {
        uint32_t kind;
        uint32_t body_bytes;
        int32_t pid;
        int32_t tid;
        uint64_t time_ns; /* CLOCK_MONOTONIC */
};

struct message_sample {
        uint64_t address;
        uint32_t event;
        uint32_t weight;
};

struct message_heap {
        uint64_t address;
        uint64_t size;
        uint32_t change;   /* an enum heap_change */
        uint32_t interval; /* by which a block was chosen */
};

struct message_context {
        uint64_t pc;
        uint64_t registers[REGISTER_COUNT];
        uint64_t known;
        uint64_t stack_address;
        uint64_t outer_address;
        uint32_t outer_bytes; /* the message ends with these, after the first copy */
        uint32_t stack_room;  /* the most that the first copy could have had */
};

/* What the agent has just read, which the kernel counts as the thread's own I/O. */
struct message_reads {
        uint64_t bytes;
        uint64_t calls;
};

/* Why a thread is not sampled as was asked. */
enum sampling_failure {
        FAILURE_NONE,
        FAILURE_NO_PAPI,
        FAILURE_NO_COUNTER,
        FAILURE_NO_DESCRIPTOR,
        FAILURE_NO_LOCKED_MEMORY,
        FAILURE_NO_TIMER, /* for want of room among the pending signals */
        FAILURE_TIMER_REFUSED,
        FAILURE_NO_ADDRESS_SPACE,
        FAILURE_SIGNAL_TAKEN,
        FAILURE_DEBUGGER,
        FAILURE_SECCOMP,
        FAILURE_COUNT,
};

struct message_thread {
        int32_t parent_pid;
        int32_t parent_tid;
        uint64_t cpu_ns;
        uint64_t unsampled_ns; /* since its last message */
        uint32_t failure;
        uint32_t on_timer;
        char name[16];
};

static inline uint64_t message_bytes(uint32_t body_bytes)
{
        return (sizeof(struct message) + body_bytes + MESSAGE_ALIGNMENT - 1) &
               ~(uint64_t)(MESSAGE_ALIGNMENT - 1);
}

static inline void channel_count_add(struct channel_count *count, uint64_t amount)
{
        count->value += amount;
        count->proof += amount * CHANNEL_PROOF;
}

/* FNV-1a, and never 0. */
static inline uint64_t channel_checksum(const void *bytes, size_t size)
{
        uint64_t sum = UINT64_C(0xcbf29ce484222325);

        for (size_t i = 0; i < size; i++)
                /* NOLINTNEXTLINE(clang-analyzer-core.Undefined*): it misreads a word's bytes. */
                sum = (sum ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
        return sum | 1;
}

static inline uint64_t channel_settings_checksum(const struct channel_settings *settings)
{
        return channel_checksum(&settings->slot_count,
                                sizeof(*settings) - sizeof(settings->checksum));
}

#endif
