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
        uint64_t polls;       /* where MPI waits, running or not */
        uint64_t in_kernel;   /* with no user frame */
};

/* Sets the role and traits of each value of LABEL_THREAD that is not pooled. It needs the contexts,
 * and workers' stacks that have not been joined. */
void roles_assign(struct profile *profile, const struct activity_rules *rules);
/* The same for these threads, in their natural order and with no role yet. */
void roles_infer(struct label_value *threads, const struct thread_evidence *evidence, size_t count,
                 const struct activity_rules *rules);

static inline bool context_is_kernel_alone(const struct stack_context *context)
{
        return context->in_kernel && !context->is_whole && !context->call &&
               context->owner == NO_INDEX;
}

static inline void evidence_add(struct thread_evidence *thread, const struct stack_context *context,
                                bool is_heap, bool is_running, uint64_t samples)
{
        bool is_mpi =
                context->activity == ACTIVITY_MPI || context->activity == ACTIVITY_MPI_STARTUP;

        /* An allocation shows where a thread has been, but not for how long. */
        samples = is_heap ? 1 : samples;
        thread->all += samples;
        thread->whole += context->is_whole ? samples : 0;
        thread->own += context->owner != NO_INDEX ? samples : 0;
        thread->mpi += is_mpi ? samples : 0;
        thread->polls += context->waits_for & 1U << ACTIVITY_MPI ? samples : 0;
        thread->openmp += context->activity == ACTIVITY_OPENMP ? samples : 0;
        if (context->is_worker || (context->is_body && !context->is_whole))
                thread->as_worker += samples;
        else if (context->region != NO_INDEX && context->is_whole)
                thread->as_opener += samples;
        if (is_heap || !is_running)
                return;
        thread->running += samples;
        if (context_is_kernel_alone(context))
                thread->in_kernel += samples;
        else if (context->waits_for)
                thread->yields += samples;
        else if (!context->is_whole && !is_mpi)
                thread->unexplained += samples;
}

#endif
