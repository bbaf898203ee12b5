/* Whole stacks show a thread's role. Without them it is inferred from the thread's leaf frames and
 * from those of the other threads of its process. */
#include "psprocess/transform/roles.h"

#include "psprof/heap.h"

/* Of what the busiest thread of its process ran: a helper may have run this much in libc. */
#define HELPER_WORK_SHARE 0.01

static void add_evidence(struct thread_evidence *thread, const struct stack_context *context,
                         bool is_running, uint64_t samples)
{
        bool is_mpi =
                context->activity == ACTIVITY_MPI || context->activity == ACTIVITY_MPI_STARTUP;

        thread->all += samples;
        thread->whole += context->is_whole ? samples : 0;
        thread->own += context->owner != NO_INDEX ? samples : 0;
        thread->mpi += is_mpi ? samples : 0;
        thread->openmp += context->activity == ACTIVITY_OPENMP ? samples : 0;
        if (context->is_worker || (context->is_body && !context->is_whole))
                thread->as_worker += samples;
        else if (context->region != NO_INDEX && context->is_whole)
                thread->as_opener += samples;
        if (!is_running)
                return;
        thread->running += samples;
        if (context_is_kernel_alone(context))
                thread->in_kernel += samples;
        else if (context->waits_for)
                thread->yields += samples;
        else if (!context->is_whole && !is_mpi)
                thread->unexplained += samples;
}

static bool is_helper(const struct thread_evidence *thread, const struct thread_evidence *process)
{
        return !thread->own && (thread->whole || process->mpi) &&
               (double)thread->unexplained <= HELPER_WORK_SHARE * (double)process->running;
}

static void assign_in_process(struct label_value *threads, const struct thread_evidence *evidence,
                              size_t count)
{
        struct thread_evidence process = {0};

        for (size_t i = 0; i < count; i++) {
                process.mpi += evidence[i].mpi;
                process.as_opener += evidence[i].as_opener;
                if (threads[i].thread && !evidence[i].as_opener)
                        process.as_worker += evidence[i].as_worker;
                if (evidence[i].running > process.running)
                        process.running = evidence[i].running;
        }
        for (size_t i = 0; i < count; i++) {
                const struct thread_evidence *thread = &evidence[i];

                if (thread->as_opener)
                        threads[i].role = ROLE_OPENER;
                else if (!threads[i].thread)
                        threads[i].role =
                                process.as_worker && !process.as_opener ? ROLE_OPENER : ROLE_PLAIN;
                else if (!thread->as_worker && is_helper(thread, &process))
                        threads[i].role = ROLE_HELPER;
                else if (thread->as_worker || (process.as_worker && thread->all && !thread->whole))
                        threads[i].role = ROLE_WORKER;
        }
}

struct thread_evidence *roles_assign(struct profile *profile, const struct activity_rules *rules)
{
        struct label_value *threads = profile->labels[LABEL_THREAD].items;
        size_t count = profile->labels[LABEL_THREAD].count;
        struct thread_evidence *evidence = alloc_zeroed(count, sizeof(*evidence));
        AUTO_FREE bool *is_heap = alloc_zeroed(profile->events.count, sizeof(*is_heap));

        vec_each(event, &profile->events)
                is_heap[event - profile->events.items] = event_is_heap(event);
        /* An allocation shows where a thread has been, but not for how long. */
        vec_each(sample, &profile->samples)
                add_evidence(
                        &evidence[profile->label_sets.items[sample->labels].values[LABEL_THREAD]],
                        &profile->contexts.items[sample->stack],
                        !is_heap[sample->event] &&
                                profile_thread_state(profile, sample->labels) == THREAD_RUNNING,
                        is_heap[sample->event] ? 1 : sample->weight.samples);
        for (size_t first = 0, end = 0; first < count; first = end) {
                while (end < count && labels_share_process(&threads[first], &threads[end]))
                        end++;
                assign_in_process(&threads[first], &evidence[first], end - first);
        }
        for (size_t i = 0; i < count; i++)
                if (activity_rules_find(rules, RULE_BIT(RULE_PROGRAM), threads[i].text))
                        threads[i].role = ROLE_HELPER;
        return evidence;
}
