/* Sources: the ways of getting records out of a program. A source only produces records. A session
 * may have several, and one that builds on another watches the stream that they share. */
#ifndef PSRUN_SOURCE_SOURCE_H
#define PSRUN_SOURCE_SOURCE_H

#include "psrun/stream/measurement.h"
#include "psrun/stream/record.h"

typedef VEC(int) descriptor_vec;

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
                                 struct sink *sink, struct error *err);
        /* child is the held process, which has yet to exec the command, or 0 for other targets.
         * After a failure the source can be destroyed and another tried on the same child. */
        bool (*start)(struct source *source, int32_t child, bool enabled, struct error *err);
        /* Pauses or resumes the measuring. Mappings and threads are followed all the while. */
        void (*set_enabled)(struct source *source, bool enabled);
        /* Gives the sink what has arrived. False once all attached processes are gone. */
        bool (*drain)(struct source *source);
        /* Stops, and gives the sink the rest. What still runs is unharmed. */
        void (*finish)(struct source *source);
        void (*destroy)(struct source *source);

        /* The others may be NULL. */
        void (*conclude)(struct source *source); /* an interval but the last is to be written */
        void (*reset)(struct source *source);    /* a new interval begins */
        /* May add to the waits of any source's sample, before the recorder takes it. */
        void (*annotate)(struct source *source, struct record *sample);
        /* Sees each record of every source, its own too, just after the recorder. */
        void (*observe)(struct source *source, const struct record *record);
        /* A region's events start stopped, and the program switches them itself. This appends their
         * descriptors, which stay the source's. */
        void (*list_switches)(const struct source *source, descriptor_vec *switches);
};

extern const struct source_type agent_source; /* classes PAPI and itimer */
extern const struct source_type perf_source;  /* for counts, it only tracks threads */
extern const struct source_type wall_source;  /* beside a source of the CPU clock */
extern const struct source_type count_source;

#endif
