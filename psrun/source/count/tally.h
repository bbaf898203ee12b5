/* The counters on all the threads or CPUs of a target, added up in total and for each thread. */
#ifndef PSRUN_SOURCE_COUNT_TALLY_H
#define PSRUN_SOURCE_COUNT_TALLY_H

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

struct count_tally {
        const struct measurement *measurement;
        struct recorder *recorder;
        size_t part_count;
        bool per_thread;
        bool enabled;
        struct switching switching;
        int wake_fd; /* polls readable when a ring is filling */
        VEC(struct count_root) roots;
        struct reading *closed; /* this interval's total of the roots that are gone */
        struct table threads;   /* what ended threads counted in this interval */
};

/* tally_deinit is due after a failure too. */
bool tally_init(struct count_tally *tally, const struct measurement *measurement,
                struct recorder *recorder, bool per_thread, struct error *err);
void tally_deinit(struct count_tally *tally);

/* The root starts stopped. To report ends, it is opened on every CPU. */
bool tally_add_root(struct count_tally *tally, int32_t pid, struct counters_request request,
                    struct error *err);
/* Closes a process's roots, or with tid not 0 that thread's, and keeps what they counted. */
void tally_close(struct count_tally *tally, int32_t pid, int32_t tid);
/* Whether a root is on that process, or with tid not 0 on that thread. */
bool tally_has_root(const struct count_tally *tally, int32_t pid, int32_t tid);
void tally_set_enabled(struct count_tally *tally, bool enabled);

/* Reads the counters, and gives the recorder this interval's counts. */
void tally_record(struct count_tally *tally);
/* Starts a new interval at the last tally_record. */
void tally_reset(struct count_tally *tally);

#endif
