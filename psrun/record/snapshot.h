/* From what the recorder holds to the profile of one document. */
#ifndef PSRUN_RECORD_SNAPSHOT_H
#define PSRUN_RECORD_SNAPSHOT_H

#include "psprof/clock.h"
#include "psrun/record/recorder.h"

/* All that a document says beside the measurements. It owns nothing. */
struct run_description {
        struct document document; /* but for its command, its dates, and what the recorder knows */
        struct run run;
        const struct machine *machine;
        struct instant start;
};

void run_set_times(struct run_description *run, uint64_t wall_ns, uint64_t user_ns,
                   uint64_t system_ns);

/* Makes a new profile of the scope's samples or counts, with the names of the code that has no
 * file. It is valid while the recorder and the description stay as they are. */
void recorder_snapshot(struct recorder *recorder, const struct run_description *run,
                       struct document_scope scope, struct profile *profile);

#endif
