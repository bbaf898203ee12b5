/* Settling the events, their periods and the class, by trying each class in turn. */
#ifndef PSRUN_SESSION_PLAN_H
#define PSRUN_SESSION_PLAN_H

#include "psrun/cli/options.h"
#include "psrun/record/recorder.h"
#include "psrun/session/sources.h"
#include "psrun/target/executable.h"

/* What the choice depends on. */
struct plan_request {
        const struct options *options;
        const struct target *target;
        const struct executable *executable; /* NULL unless a command is launched */
        const struct machine *machine;
        int32_t child; /* as a source's start takes it */
        int32_t rank_count;
};

/* A measurement under way. The recorder and the sources point into it, so it cannot be moved. */
struct plan {
        struct measurement measurement;
        struct measurement cpu_clock; /* with --wall, that of the source for running threads */
        struct recorder *recorder;
        struct sources
                sources; /* none if there is nothing to measure, or once they have finished */
        struct names names;
        const char *fallback_cause; /* why only class itimer was left, or NULL */
        bool tracks_threads;        /* beside the counters */
        diagnostic_list standing;   /* the limits of the class and events, for every interval */
};

/* Starts the first class that can do as asked. An event or class that the user named is never
 * swapped for another. Measuring is on from the start unless there is a delay. */
bool plan_start(struct plan *plan, const struct plan_request *request, struct error *err);
/* Begins a new interval, in the recorder and in the sources. */
void plan_reset(struct plan *plan);
void plan_deinit(struct plan *plan);

/* plan_diagnose(plan, unsampled_ns, DIAG_X, ...) */
#define plan_diagnose(plan, ...) sink_diagnose(recorder_sink((plan)->recorder), __VA_ARGS__)

#endif
