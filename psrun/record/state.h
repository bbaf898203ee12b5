/* What the recorder holds, for the files of this folder alone. */
#ifndef PSRUN_RECORD_STATE_H
#define PSRUN_RECORD_STATE_H

#include "psprof/names.h"
#include "psrun/record/calls.h"
#include "psrun/record/document.h"
#include "psrun/record/recorder.h"
#include "psrun/space/keep.h"
#include "psrun/space/tasks.h"

/* The samples that agree in everything. */
struct tally {
        struct tally_key {
                struct place place;
                const char *system_call; /* in the recorder's names */
                uint32_t thread;
                uint32_t caller;
                uint32_t event;
                uint32_t state;
        } key;
        uint64_t samples;
};

struct remark {
        const char *text; /* in the recorder's names */
        uint64_t unsampled_ns;
};

struct recorder {
        const struct measurement *measurement;
        struct images images;
        struct tasks tasks;
        struct keeper keeper;
        place_vec callers; /* room for one stack */

        /* Of this interval: */
        struct names names;
        struct table tallies;
        struct calls calls;
        struct table counts; /* of struct event_count */
        struct table remarks;
        VEC(struct event_totals) totals; /* by event; a source may add events, so it can be short */
        uint64_t sample_count;
};

struct event_totals *recorder_event_totals(struct recorder *recorder, uint32_t event);
/* The count that was set for just this scope, or else the sum over its threads. */
struct event_count recorder_count(const struct recorder *recorder, uint32_t event,
                                  struct document_scope scope);
void recorder_add_sample(struct recorder *recorder, struct thread *thread,
                         const struct sample_record *sample);
/* Waits for the binaries that are being kept, and remarks on those that could not be. */
void recorder_finish_keeping(struct recorder *recorder);

#endif
