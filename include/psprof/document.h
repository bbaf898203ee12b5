/* What a profile knows beside its samples: the events, and who ran what, where and how long. */
#ifndef PSPROF_DOCUMENT_H
#define PSPROF_DOCUMENT_H

#include "psprof/diagnostic.h"
#include "psprof/timeline.h"
#include "psprof/transfers.h"

/* Strings belong to the profile, hold raw bytes, and are NULL where unknown. An array named _words
 * has the documents' word for each value of its enumeration, and ends with NULL. */

enum unit { UNIT_EVENTS, UNIT_CPU_NS, UNIT_WALL_NS, UNIT_BYTES };
extern const char *const unit_words[];

enum event_skid {
        SKID_NEXT,   /* a sample falls after the instruction that was slow */
        SKID_MEMORY, /* or some way after the memory access that missed */
        SKID_NONE,   /* an exact event, or precise sampling */
};
extern const char *const event_skid_words[];

/* Samples of different events, or of different domains, are never added. */
struct sampled_event {
        const char *name;
        const char *description;
        const char *domain;
        bool preset;
        bool derived;
        enum unit unit;
        enum event_skid skid;
        /* Over all the documents that psprocess has merged: */
        const char *class_name; /* "PAPI, perf" if they differ */
        uint64_t min_period;
        uint64_t max_period;
        struct weight total;
        struct weight left_out; /* by --only, which interrupts and cpu_seconds ignore */
        uint64_t interrupts;    /* fewer than the samples when a timer overran */
        uint64_t lost;
        double cpu_seconds;
        double variance; /* of the estimate of a heap event's total */
        double thinning; /* in a range of time: the samples for each that kept its time; else 0 */
};

static inline bool event_is_time(const struct sampled_event *event)
{
        return event->unit == UNIT_CPU_NS || event->unit == UNIT_WALL_NS;
}

/* How one document sampled one event. */
struct sampling {
        uint32_t event;
        const char *class_name;
        const char *class_version;
        uint64_t period;
        uint64_t interrupts;
        uint64_t lost;
        double variance;
        uint64_t samples; /* once merged */
};

struct counted_event {
        const char *name;
        const char *description;
        bool preset;
        bool derived;
        uint64_t value;
        /* Of the time for which it had a counter; negative if not stated. With 0 it never got one,
         * and value means nothing. */
        double share;
};

enum run_target { TARGET_COMMAND, TARGET_PROCESSES, TARGET_MACHINE, TARGET_REGION };
extern const char *const run_target_words[];

enum ending {
        ENDING_UNSTATED,
        ENDING_PARTIAL,  /* a checkpoint */
        ENDING_EXITED,   /* with status */
        ENDING_SIGNALED, /* by signal number status */
        ENDING_DETACHED, /* measuring ended as asked while the target ran on */
};
extern const char *const ending_words[];

struct resources {
        bool present;
        bool only_memory; /* as in PerfSuite's resourcereport, which has no counts or times either
                           */
        uint64_t peak_resident_kb;
        uint64_t peak_virtual_kb;
        uint64_t minor_faults;
        uint64_t major_faults;
        double mean_load;
        double peak_load;
};

struct task {
        uint32_t pid;
        uint32_t tid;    /* 0 if not stated */
        uint64_t number; /* from 0 within its process */
        const char *name;
        const char *program;
        const char *affinity;
        double cpu_seconds;
        uint32_t gone; /* how many earlier threads of its process had ended when it began */
        const char *command_line; /* of its process, with thread 0; quoted as for a shell */
        struct transfers transfers;
};

/* One report; a multi form holds several. */
struct document {
        const char *source;      /* the file's name, as given */
        unsigned format_version; /* 0: written by PerfSuite */
        const char *collector;
        const char *date;      /* in ctime form */
        int64_t written_epoch; /* from date, taken as UTC */
        int64_t start_epoch;
        uint32_t start_microseconds; /* within that second */
        const char *host;
        const char *domain_name;
        const char *user;
        const char *command;      /* the program's name */
        const char *command_line; /* with its arguments, quoted as for a shell */
        string_vec arguments;     /* the same, word by word */
        const char *executable;
        const char *md5;
        const char *annotation;
        int64_t pid;
        int64_t thread;
        uint32_t run;
        int32_t rank; /* -1 if none */
        enum run_target target;
        enum ending ending;
        int status;
        double wall_seconds;
        double user_seconds; /* both negative in PerfSuite's own files, which state them wrongly */
        double system_seconds;
        uint32_t machine;
        struct resources resources;
        /* Those of no known task. Once merged, with those of the tasks that --only keeps. */
        struct transfers transfers;
        VEC(struct task) tasks;         /* merging drops them, unless it is for a pack */
        VEC(struct diagnostic) remarks; /* psrun's; only for a pack */
        index_vec task_labels; /* for each task a label set, or NO_INDEX; only with activities */
        uint64_t spool_offset; /* where its samples wait, likewise */
        uint64_t spool_bytes;
        bool has_stacks;
        bool is_pooled;
        uint32_t thread_count;          /* of those that merging kept */
        VEC(struct sampling) samplings; /* by event */
        struct timeline timeline;
        /* A counting document's: */
        VEC(struct counted_event) counts;
        const char *count_class;
        const char *count_domain;
        bool multiplexed;
};

/* Since 1970. It may wrap around, which leaves the differences within a run right. */
static inline uint64_t document_start_us(const struct document *document)
{
        return (uint64_t)document->start_epoch * (uint64_t)US_PER_SECOND +
               document->start_microseconds;
}

/* Thins its timed samples to so many, or to one of each event. The result is the same every time,
 * and whether or not they were thinned to a greater number before. */
void document_thin(struct document *document, size_t count);

/* The documents of one job. */
struct run {
        const char *job;
        int32_t rank_count;        /* 0 if unknown */
        const char *sampled_ranks; /* "0-3,64" if only some were to be sampled */
};

#endif
