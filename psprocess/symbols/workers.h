/* Jobs done in forked processes, one a core. BFD is not thread-safe, and a damaged file can make
 * it crash or hang: that then costs one job. A process does many jobs, so work must free what it
 * takes, and must not depend on what earlier work left in global variables. */
#ifndef PSPROCESS_SYMBOLS_WORKERS_H
#define PSPROCESS_SYMBOLS_WORKERS_H

#include "psprocess/symbols/message.h"

#define WORKER_PATIENCE_MS 60000

struct worker_job {
        void (*work)(const void *input, struct worker_message *answer); /* runs in the worker */
        const void *input;
        struct worker_message answer;
        const char *failure; /* NULL if the answer is whole, else such as "its reader hung" */
        bool lacked_memory;
};

typedef VEC(struct worker_job) job_vec;

void jobs_deinit(job_vec *jobs);

/* Does the jobs, starting them in order. One that makes no progress for patience_ms has hung.
 * Fails only if no process at all can be started. */
bool workers_run(job_vec *jobs, unsigned patience_ms, struct error *err);

/* For work that may take long: tells that it has not hung. */
void worker_made_progress(void);
/* Right after a library has failed: if that was for want of memory, ends the worker and says so. */
void worker_check_memory(void);

#endif
