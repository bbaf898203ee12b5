/* Looking at a thread through /proc, which neither stops it nor sends it a signal. */
#ifndef PSRUN_PROC_THREAD_STATE_H
#define PSRUN_PROC_THREAD_STATE_H

#include "psprof/text.h"
#include "psrun/stream/record.h"

/* The scheduler's account of a thread. It is up to date while the thread is blocked. */
struct schedule {
        uint64_t running_ns;
        uint64_t runnable_ns;
        uint64_t turns; /* on a CPU; 0 if the kernel keeps no such account */
};

/* False if the thread is gone. */
bool probe_schedule(int32_t pid, int32_t tid, struct schedule *schedule);

enum sighting { SEEN_ACTIVE, SEEN_BLOCKED, SEEN_BLOCKED_UNREADABLE, SEEN_ENDED };

struct blockage {
        char system_call[32]; /* "" outside one, as in a page fault */
        struct user_context context;
};

/* Fills in blockage, but for its stack, if the thread is SEEN_BLOCKED. */
enum sighting probe_state(int32_t pid, int32_t tid, struct blockage *blockage);

/* Copies at most limit_bytes of the stack into room. True if it may go on beyond that. */
bool probe_stack(int32_t tid, struct user_context *context, size_t limit_bytes, text_buffer *room);
/* False too if the thread's code cannot be read. */
bool probe_follows_system_call(int32_t tid, uint64_t address);

/* What a thread has passed to read, write and their relatives so far. */
struct transfers {
        uint64_t read_bytes, written_bytes;
        uint64_t reads, writes;
};

/* Changes nothing if the kernel doesn't tell. */
void probe_transfers(int32_t pid, int32_t tid, struct transfers *transfers);

#endif
