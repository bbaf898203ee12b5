/* The roles of threads: who opens OpenMP regions, who works in them, and who only helps. */
#ifndef PSPROCESS_TRANSFORM_ROLES_H
#define PSPROCESS_TRANSFORM_ROLES_H

#include "psprocess/transform/rules.h"
#include "psprof/profile.h"

/* Counts of one thread's samples, of any event. */
struct thread_evidence {
        uint64_t all, running, whole, own;
        uint64_t mpi, openmp;
        uint64_t as_opener, as_worker;
        uint64_t unexplained; /* running outside the run-times, with no whole stack to tell why */
        uint64_t yields;      /* running where a run-time waits */
        uint64_t in_kernel;   /* with no user frame */
};

/* Sets the role of each value of LABEL_THREAD. It needs the contexts, and workers' stacks that have
 * not been joined. The result has an item for each thread, and the caller frees it. */
struct thread_evidence *roles_assign(struct profile *profile, const struct activity_rules *rules);

static inline bool context_is_kernel_alone(const struct stack_context *context)
{
        return context->in_kernel && !context->is_whole && !context->call &&
               context->owner == NO_INDEX;
}

#endif
