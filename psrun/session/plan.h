/* Settling the events, their periods and the class, by trying each class in turn. */
#ifndef PSRUN_SESSION_PLAN_H
#define PSRUN_SESSION_PLAN_H

#include "psprof/text.h"
#include "psrun/cli/options.h"
#include "psrun/source/source.h"
#include "psrun/target/executable.h"

/* What the choice depends on. */
struct plan_request {
        const struct options *options;
        const struct target *target;
        const struct executable *executable; /* NULL unless a command is launched */
        const struct machine *machine;
        int32_t child; /* as a source's start takes it */
};

/* A measurement under way. It must stay where it is, since the recorder points into it. */
struct plan {
        struct measurement measurement;
        struct recorder *recorder;
        struct source *source; /* NULL if there is nothing to measure, or once it has finished */
        char *fallback_cause;  /* why only class itimer was left, or NULL */
        text_buffer left_out;  /* tells of the events that cannot be counted, if there are any */
};

/* Starts the first source that can do as asked. An event or class that the user named is never
 * swapped for another. Measuring is on from the start unless there is a delay. */
bool plan_start(struct plan *plan, const struct plan_request *request, struct error *err);
/* Notes the limits of the chosen class and events. plan_start does; repeat it after a reset. */
void plan_remark(struct plan *plan);
void plan_drop_source(struct plan *plan);
void plan_deinit(struct plan *plan);

#endif
