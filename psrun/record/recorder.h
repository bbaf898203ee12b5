/* The recorder: places, unwinds and counts the records of any source. */
#ifndef PSRUN_RECORD_RECORDER_H
#define PSRUN_RECORD_RECORDER_H

#include "psrun/stream/measurement.h"
#include "psrun/stream/record.h"

struct recorder;

/* measurement must outlive the recorder. */
struct recorder *recorder_create(const struct measurement *measurement);
void recorder_destroy(struct recorder *recorder);

/* Takes any values without harm, since the agent's come from memory that the program can write. */
void recorder_add(struct recorder *recorder, const struct record *record);

/* Adds the threads, names and mappings of a running process from /proc. */
bool recorder_add_running_process(struct recorder *recorder, int32_t pid, struct error *err);
/* Adds its mappings alone. */
bool recorder_refresh_mappings(struct recorder *recorder, int32_t pid, struct error *err);

/* One event's count so far for one thread, or for all of them with pid and tid 0. It replaces the
 * previous one. value is already scaled up; share is the part of the time for which the event had
 * a counter, and 0 means not counted. */
struct event_count {
        uint32_t event;
        int32_t pid;
        int32_t tid;
        uint64_t value;
        double share;
};
void recorder_set_count(struct recorder *recorder, const struct event_count *count);

/* A sentence or two for the report's Notes: what limits the profile, and the remedy. Equal texts
 * are kept once, with their unsampled_ns added up: the CPU time that went unsampled for this
 * cause, or 0. Keep figures that vary from rank to rank out of the text. */
PRINTF_LIKE(3)
void recorder_remark(struct recorder *recorder, uint64_t unsampled_ns, const char *format, ...);

struct event_totals {
        uint64_t samples; /* by weight */
        uint64_t interrupts;
        uint64_t lost;
        uint64_t skidded; /* the interrupts whose address the CPU did not vouch for */
};
struct event_totals recorder_totals(const struct recorder *recorder, uint32_t event);
/* The CPU time that the samples, lost ones too, or the count of the CPU clock stand for. 0 if that
 * is not among the events. */
uint64_t recorder_clock_ns(const struct recorder *recorder);
/* The part of a sampled event's count that no sample stands for; 0 if it has no count. */
double recorder_unsampled_share(const struct recorder *recorder, uint32_t event);
/* The sum over all remarks. */
uint64_t recorder_unsampled_ns(const struct recorder *recorder);

struct thread_summary {
        int32_t pid;
        int32_t tid;
        uint32_t number; /* from 0 within its process */
        const char *name;
        const char *affinity; /* or NULL */
        uint64_t samples;
        uint64_t cpu_ns; /* as last reported, or what the CPU clock event shows if that is more */
        bool ended;
};
/* The threads of this interval, in the order of their starts. */
size_t recorder_thread_count(const struct recorder *recorder);
struct thread_summary recorder_thread(const struct recorder *recorder, size_t index);

/* Starts a new interval: forgets counts, stacks, remarks, and whatever only ended processes used.
 */
void recorder_reset(struct recorder *recorder);

#endif
