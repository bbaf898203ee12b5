/* The recorder: places, unwinds and counts the records of any source, into a profile. */
#ifndef PSRUN_RECORD_RECORDER_H
#define PSRUN_RECORD_RECORDER_H

#include "psprof/number.h"
#include "psrun/stream/measurement.h"
#include "psrun/stream/record.h"

struct recorder;

/* measurement must outlive the recorder. */
struct recorder *recorder_create(const struct measurement *measurement);
void recorder_destroy(struct recorder *recorder);
/* It takes any values without harm, since the agent's come from memory that the program can write.
 */
struct sink *recorder_sink(struct recorder *recorder);

/* With pid 0, everything; else that process, and with tid too, that thread. */
struct document_scope {
        int32_t pid;
        int32_t tid;
};

static inline bool scope_holds(struct document_scope scope, int32_t pid, int32_t tid)
{
        return scope.pid == 0 || (scope.pid == pid && (scope.tid == 0 || scope.tid == tid));
}

struct event_totals {
        uint64_t samples;
        uint64_t interrupts;
        uint64_t lost;
        uint64_t skidded; /* the interrupts whose address the CPU did not vouch for */
};
struct event_totals recorder_totals(const struct recorder *recorder, uint32_t event);
/* The count that came for just this scope, or else the sum over its threads. */
struct count_record recorder_count(const struct recorder *recorder, uint32_t event,
                                   struct document_scope scope);
/* The CPU time that the samples, lost ones too, or the count of the CPU clock stand for. 0 if that
 * is not among the events. */
uint64_t recorder_clock_ns(const struct recorder *recorder);
/* The part of a sampled event's count that no sample stands for; 0 if it has no count. */
double recorder_unsampled_share(const struct recorder *recorder, uint32_t event);
/* The sum over all diagnostics. */
uint64_t recorder_unsampled_ns(const struct recorder *recorder);

struct thread_summary {
        int32_t pid;
        int32_t tid;
        uint32_t number; /* from 0 within its process */
        const char *name;
        uint64_t cpu_ns; /* as last reported, or what the CPU clock event shows if that is more */
        bool ended;
};
/* The threads of this interval, in the order of their starts. */
size_t recorder_thread_count(const struct recorder *recorder);
struct thread_summary recorder_thread(const struct recorder *recorder, size_t index);

/* Starts the series of memory, CPU use and I/O. What was used so far is left out, unless
 * new_command is the pid of a command that is just starting. */
void recorder_begin_usage(struct recorder *recorder, int32_t new_command);
/* Adds to them from /proc, and gives the least gap until the next poll. unreaped is a child to read
 * even if it has ended, or 0. */
uint64_t recorder_poll_usage(struct recorder *recorder, int32_t unreaped);
#define USAGE_GAP_MIN_NS (25 * NS_PER_MS)

/* Whether threads are still copying binaries. */
bool recorder_is_keeping(struct recorder *recorder);

/* Starts a new interval: forgets the profile, and whatever only ended processes used. */
void recorder_reset(struct recorder *recorder);

#endif
