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

#define SYSTEM_CALL_NAME_SIZE 32

struct blockage {
        char system_call[SYSTEM_CALL_NAME_SIZE]; /* "" outside one, as in a page fault */
        uint64_t arguments[6];
        struct user_context context;
};

/* Fills in blockage, but for its stack, if the thread is SEEN_BLOCKED. */
enum sighting probe_state(int32_t pid, int32_t tid, struct blockage *blockage);

/* What the file status adds. */
struct thread_status {
        int32_t inner_tid; /* as its own process knows it, in whatever PID namespace */
        uint64_t switches; /* how often it has left a CPU */
};

/* All zeroes if it cannot be read. */
struct thread_status probe_status(int32_t pid, int32_t tid);

/* Gives how many of the bytes it could read. */
size_t probe_memory(int32_t tid, uint64_t address, void *bytes, size_t size);
/* Copies at most limit_bytes of the stack into room. True if it may go on beyond that. */
bool probe_stack(int32_t tid, struct user_context *context, size_t limit_bytes, text_buffer *room);
/* False too if the thread's code cannot be read. */
bool probe_follows_system_call(int32_t tid, uint64_t address);

/* From the text of a file io in /proc. Changes nothing if that is not as expected. */
void transfers_parse(const char *text, struct transfers *transfers);
/* A thread's so far. Changes nothing if the kernel doesn't tell. */
void probe_transfers(int32_t pid, int32_t tid, struct transfers *transfers);

#endif
