/* Writing what the recorder holds as an hwpcreport. */
#ifndef PSRUN_RECORD_DOCUMENT_H
#define PSRUN_RECORD_DOCUMENT_H

#include <stdio.h>

#include "psprof/machine.h"
#include "psrun/record/recorder.h"

enum run_target { TARGET_COMMAND, TARGET_PROCESSES, TARGET_MACHINE, TARGET_REGION };
enum run_ending {
        ENDING_PARTIAL,  /* a checkpoint */
        ENDING_EXITED,   /* with status */
        ENDING_SIGNALED, /* by signal number status */
        ENDING_DETACHED, /* measuring ended as asked while the target ran on */
};

struct resource_usage {
        uint64_t peak_resident_kb;
        uint64_t peak_virtual_kb;
        uint64_t minor_faults;
        uint64_t major_faults;
        double mean_load;
        double peak_load;
};

/* All that a document says beside the measurements. Strings may be NULL where the schema allows. */
struct run_description {
        enum run_target target;
        const char *host;
        const char *user;
        int32_t pid;
        const char *executable;
        char *const *arguments; /* the whole command line, ending with NULL */
        const char *md5;
        const char *annotation;
        const char *job;
        int32_t rank;              /* -1 outside a parallel job */
        int32_t rank_count;        /* 0 if unknown */
        const char *sampled_ranks; /* as --ranks gave them */
        uint64_t start_epoch_ns;
        uint64_t wall_ns;
        uint64_t user_ns;
        uint64_t system_ns;
        enum run_ending ending;
        int status;
        const struct machine *machine;
        const struct resource_usage *resources; /* or NULL */
};

/* With pid 0, everything; else that process, and with tid too, that thread. */
struct document_scope {
        int32_t pid;
        int32_t tid;
};

static inline bool scope_holds(struct document_scope scope, int32_t pid, int32_t tid)
{
        return scope.pid == 0 || (scope.pid == pid && (scope.tid == 0 || scope.tid == tid));
}

/* May be called again and again as the run goes on. The caller validates and commits the file. */
bool document_write(struct recorder *recorder, const struct run_description *run,
                    struct document_scope scope, FILE *stream, struct error *err);

#endif
