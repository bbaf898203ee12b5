/* What is measured, and how: settled before the program starts. */
#ifndef PSRUN_STREAM_MEASUREMENT_H
#define PSRUN_STREAM_MEASUREMENT_H

#include "psprof/document.h"
#include "psprof/event.h"

typedef VEC(int32_t) id_vec;

struct target {
        enum run_target kind;
        const char *executable; /* TARGET_COMMAND: the file that will run */
        id_vec pids;            /* TARGET_PROCESSES */
        string_vec names;       /* TARGET_PROCESSES */
        bool has_descendants;   /* of the pids, that run already */
        bool per_thread;        /* counts are wanted for each thread */
        int32_t region_pid;     /* TARGET_REGION: one thread alone, or with zeroes psrun's own */
        int32_t region_tid;
};

struct measured_event {
        struct event event;
        uint64_t period; /* events, or nanoseconds, a sample; 0 when counting */
        bool precise;    /* set by a source that asks for samples without skid */
};

struct measurement {
        enum sampling_class class;
        enum domain domain;
        VEC(struct measured_event) events;
        bool counting;
        bool wall;
        bool stacks;
        uint64_t stack_bytes; /* what class perf copies */
        /* Set by a source that has switched to a second event, with periods of its own. */
        bool has_switched_events;
        /* Bytes between samples of the heap; 0 for none. Each process starts with the first, so
         * that a small heap gets enough samples too, and doubles it until it is the other. */
        uint64_t heap_interval, first_heap_interval;
        /* Each drain must give all the samples so far. Otherwise the latest may come with a later
         * one.
         */
        bool needs_prompt_samples;
        bool keep_binaries;
        bool command_lines; /* of the processes that have samples */
        /* The recorder takes no more samples than this, over all events, between resets; or 0. */
        uint64_t sample_limit;
        int64_t timeline_samples; /* the budget; 0 for no timeline, and -1 for the usual one */
        int32_t rank_count;       /* of the job, or 0 */
};

/* The index of the first event of that kind, or the number of events. */
static inline uint32_t measurement_find(const struct measurement *measurement, enum event_kind kind)
{
        uint32_t index = 0;

        while (index < measurement->events.count &&
               measurement->events.items[index].event.kind != kind)
                index++;
        return index;
}

#endif
