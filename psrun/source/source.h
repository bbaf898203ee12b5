/* Sources: the ways of getting records out of a program. */
#ifndef PSRUN_SOURCE_SOURCE_H
#define PSRUN_SOURCE_SOURCE_H

#include "psrun/record/document.h"

/* What is measured. */
struct target {
        enum run_target kind;
        const char *executable; /* TARGET_COMMAND: the file that will run */
        VEC(int32_t) pids;      /* TARGET_PROCESSES */
        string_vec names;       /* TARGET_PROCESSES */
        bool per_thread;        /* counts are wanted for each thread */
};

/* A source's own state begins with this. */
struct source {
        const struct source_type *type;
        int wake_fd;          /* readable when drain is due; -1 if only time tells */
        uint64_t interval_ns; /* drain at least this often */
        /* For a command: NAME=VALUE settings to put in its environment, replacing equal names. */
        string_vec environment;
};

/* The order of calls: the child is forked and held; create; start; the child is let go; drain and
 * set_enabled, again and again; finish; destroy. So the child inherits no descriptor or limit from
 * a source. psrun has signals blocked meanwhile, and reaps the child only after finish. */
struct source_type {
        /* Fails, with the cause and the remedy, if this source cannot measure the target here.
         * Nothing has started by then, so another class can be tried. */
        struct source *(*create)(struct measurement *measurement, const struct target *target,
                                 struct recorder *recorder, struct error *err);
        /* child is the held process, which has yet to exec the command, or 0 for other targets.
         * After a failure the source can be destroyed and another tried on the same child. */
        bool (*start)(struct source *source, int32_t child, bool enabled, struct error *err);
        /* Pauses or resumes the measuring. Mappings and threads are followed all the while. */
        void (*set_enabled)(struct source *source, bool enabled);
        /* Gives the recorder what has arrived. False once all attached processes are gone. */
        bool (*drain)(struct source *source);
        /* Called after recorder_reset, when a new interval begins. May be NULL. */
        void (*reset)(struct source *source);
        /* Stops, and gives the recorder the rest with any remarks. What still runs is unharmed. */
        void (*finish)(struct source *source);
        void (*destroy)(struct source *source);
};

extern const struct source_type papi_source;
extern const struct source_type perf_source;
extern const struct source_type itimer_source;
extern const struct source_type wall_source;
extern const struct source_type count_source;

#endif
