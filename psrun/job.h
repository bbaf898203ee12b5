/* This process's place in a parallel job, as the launcher's variables tell it. */
#ifndef PSRUN_JOB_H
#define PSRUN_JOB_H

#include <stdint.h>

#include "psprof/error.h"

struct job {
        char id[256];       /* the same for all ranks of a job, and otherwise unique */
        int32_t rank;       /* -1 outside a parallel job */
        int32_t rank_count; /* 0 if unknown */
        char host[256];
};

void job_identify(struct job *job);
bool job_may_have_other_ranks(const struct job *job);

/* Checks a list such as 0-3,64, and tells whether it holds rank. */
bool job_ranks_hold(const char *list, int32_t rank, bool *held, struct error *err);

#endif
