/* The counters on all the threads or CPUs of a target, added up in total and for each thread. */
#ifndef PSRUN_SOURCE_COUNT_COUNT_SET_H
#define PSRUN_SOURCE_COUNT_COUNT_SET_H

#include "psprof/table.h"
#include "psrun/source/count/counters.h"
#include "psrun/source/perf/ring.h"
#include "psrun/source/perf/switching.h"

/* The counters on one thread, which include those it started, or on one CPU. */
struct count_root {
        int32_t pid;
        int32_t tid;
        counter_vec counters;
        VEC(struct ring) rings;  /* for each counter, if threads report their ends */
        struct reading *latest;  /* since they were opened */
        struct reading *earlier; /* the part of that from before this interval */
        struct reading *ended;   /* the part that ended threads reported in this interval */
};

struct count_set {
        const struct measurement *measurement;
        struct sink *sink;
        size_t part_count;
        bool per_thread;
        bool enabled;
        struct switching switching;
        int wake_fd; /* polls readable when a ring is filling */
        VEC(struct count_root) roots;
        struct reading *closed; /* this interval's total of the roots that are gone */
        struct table threads;   /* what ended threads counted in this interval */
};

/* count_set_deinit is due after a failure too. */
bool count_set_init(struct count_set *set, const struct measurement *measurement, struct sink *sink,
                    bool per_thread, struct error *err);
void count_set_deinit(struct count_set *set);

/* The root starts stopped. To report ends, it is opened on every CPU. */
bool count_set_add_root(struct count_set *set, int32_t pid, struct counters_request request,
                        struct error *err);
/* Closes a process's roots, or with tid not 0 that thread's, and keeps what they counted. */
void count_set_close(struct count_set *set, int32_t pid, int32_t tid);
/* Whether a root is on that process, or with tid not 0 on that thread. */
bool count_set_has_root(const struct count_set *set, int32_t pid, int32_t tid);
/* The time for which a process's counters had been enabled at the last count_set_record, summed.
 * It grows only while one of its threads runs. */
uint64_t count_set_enabled_ns(const struct count_set *set, int32_t pid);
void count_set_enable(struct count_set *set, bool enabled);

/* Reads the counters, and gives the sink this interval's counts. */
void count_set_record(struct count_set *set);
/* Starts a new interval at the last count_set_record. */
void count_set_reset(struct count_set *set);

#endif
