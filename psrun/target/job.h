/* This process's place in a parallel job, as the launcher's variables tell it. */
#ifndef PSRUN_TARGET_JOB_H
#define PSRUN_TARGET_JOB_H

#include <stdbool.h>
#include <stdint.h>

struct job {
        char id[256];       /* the same for all ranks of a job, and otherwise unique */
        int32_t rank;       /* -1 outside a parallel job */
        int32_t rank_count; /* 0 if unknown */
        char host[256];
};

void job_identify(struct job *job);
bool job_may_have_other_ranks(const struct job *job);

#endif
