/* Activities: what a thread was doing, as its stack, its state and its system call show. */
#ifndef PSPROF_ACTIVITY_H
#define PSPROF_ACTIVITY_H

#include <stdbool.h>
#include <stdint.h>

/* The values of LABEL_ACTIVITY, in this order. */
enum activity {
        ACTIVITY_COMPUTE,
        ACTIVITY_MPI,
        ACTIVITY_MPI_STARTUP,
        ACTIVITY_OPENMP,
        ACTIVITY_IO,
        ACTIVITY_ALLOCATION,
        ACTIVITY_LOCKS,
        ACTIVITY_SLEEP,
        ACTIVITY_RUNNABLE,
        ACTIVITY_KERNEL,
        ACTIVITY_HELPER,
        ACTIVITY_COUNT,
};
extern const char *const activity_words[];

/* A bit for each that has call sites. */
#define CALLED_ACTIVITIES                                                                          \
        ~(1U << ACTIVITY_COMPUTE | 1U << ACTIVITY_RUNNABLE | 1U << ACTIVITY_KERNEL |               \
          1U << ACTIVITY_HELPER)

/* The values of LABEL_USE: how a sample counts toward balance and efficiency. A thread that waits
 * for a CPU has the use of the place at which it was stopped. */
enum time_use {
        USE_WORK,
        USE_STALL, /* locks and sleep: other ranks wait for it, but it is not work to share out */
        USE_MPI,
        USE_STARTUP,
        USE_OPENMP,
        USE_HELPER,
        USE_UNKNOWN, /* somewhere in the kernel, in a thread that yields while it waits */
        USE_COUNT,
};

#define USE_BIT(use) (1U << (use))
#define WORKING_USES (USE_BIT(USE_WORK) | USE_BIT(USE_STALL))

enum thread_role {
        ROLE_PLAIN,
        ROLE_OPENER, /* it opens OpenMP regions */
        ROLE_WORKER, /* the OpenMP run-time started it */
        ROLE_HELPER, /* it never runs the program's own code */
};

/* What else about a thread decides how its samples count. */
enum thread_trait {
        TRAIT_CALLS_MPI = 1 << 0,
        TRAIT_MOSTLY_MPI = 1 << 1, /* more than in the OpenMP run-time */
        TRAIT_YIELDS = 1 << 2,     /* so often that its time in the kernel may be that */
        TRAIT_SMALL_READS = 1 << 3,
        TRAIT_SMALL_WRITES = 1 << 4,
        TRAITS_ALL = (1 << 5) - 1,
};

/* What a stack shows of the activity. The program's own code is all that no rule claims. */
struct stack_context {
        uint32_t owner;  /* the innermost node in own code, or NO_INDEX; with call, the call site */
        uint32_t region; /* the node that opened its OpenMP region, else that region's body; or
                          * NO_INDEX */
        const char *call;  /* the function by which it left own code for a run-time, or NULL */
        uint8_t activity;  /* that run-time's */
        uint8_t waits_for; /* a bit for each activity whose run-time waits in the last user frame */
        uint8_t cut;       /* the stack_cut at its root */
        bool is_whole;     /* it has callers, up to the start of its thread */
        bool is_worker;    /* it begins in the OpenMP run-time */
        bool is_body;      /* this node is own code that the OpenMP run-time called, or by its name
                            * could have */
        bool is_prologue;  /* it and all its callers are the system's start of a thread */
        bool is_entry;     /* main or the thread's function: the first node after those */
        bool in_kernel;
        bool is_final;   /* no deeper frame changes the activity */
        bool is_foreign; /* the run-time is another module than the call site's */
};

/* Whether a stack that shows no region lies in one, given how much of its function OpenMP's workers
 * ran, and how much the openers. All threads enter the kernel now and then, so that takes more. */
static inline bool context_seems_parallel(const struct stack_context *context, double of_workers,
                                          double of_openers)
{
        return !context->is_whole && (context->is_body || context->activity == ACTIVITY_OPENMP ||
                                      of_workers > (context->in_kernel ? 0.5 : 0.05) * of_openers);
}

#endif
