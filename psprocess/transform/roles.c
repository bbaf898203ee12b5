/* Whole stacks show a thread's role. Without them it is inferred from the thread's leaf frames and
 * from those of the other threads of its process. */
#include "psprocess/transform/roles.h"

#include "psprof/heap.h"

/* Of what the busiest thread of its process ran: a helper may have run this much in libc. */
#define HELPER_WORK_SHARE 0.01
/* Of a thread's time in the kernel: with so many yields, that time may be theirs. */
#define YIELD_SHARE 0.02

/* The rank that the others wait for may never be seen in MPI, but its helpers still poll. */
static bool is_helper(const struct thread_evidence *thread, const struct thread_evidence *process,
                      bool is_rank)
{
        return !thread->own &&
               (thread->whole || process->mpi || (is_rank && 2 * thread->polls > thread->all)) &&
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
                else if (!thread->as_worker && is_helper(thread, &process, threads[i].rank >= 0))
                        threads[i].role = ROLE_HELPER;
                else if (thread->as_worker || (process.as_worker && thread->all && !thread->whole))
                        threads[i].role = ROLE_WORKER;
        }
}

static uint8_t traits_of(const struct label_value *thread, const struct thread_evidence *evidence)
{
        struct transfers moved = thread->transfers;

        return (evidence->mpi ? TRAIT_CALLS_MPI : 0) |
               (evidence->mpi > evidence->openmp ? TRAIT_MOSTLY_MPI : 0) |
               ((double)evidence->yields > YIELD_SHARE * (double)evidence->in_kernel ? TRAIT_YIELDS
                                                                                     : 0) |
               (transfers_are_small(moved.reads, moved.read_bytes) ? TRAIT_SMALL_READS : 0) |
               (transfers_are_small(moved.writes, moved.written_bytes) ? TRAIT_SMALL_WRITES : 0);
}

void roles_infer(struct label_value *threads, const struct thread_evidence *evidence, size_t count,
                 const struct activity_rules *rules)
{
        for (size_t first = 0, end = 0; first < count; first = end) {
                while (end < count && labels_share_process(&threads[first], &threads[end]))
                        end++;
                assign_in_process(&threads[first], &evidence[first], end - first);
        }
        for (size_t i = 0; i < count; i++) {
                threads[i].traits = traits_of(&threads[i], &evidence[i]);
                if (activity_rules_find(rules, RULE_BIT(RULE_PROGRAM), threads[i].text))
                        threads[i].role = ROLE_HELPER;
        }
}

void roles_assign(struct profile *profile, const struct activity_rules *rules)
{
        struct label_value *threads = profile->labels[LABEL_THREAD].items;
        size_t count = profile->labels[LABEL_THREAD].count;
        AUTO_FREE struct thread_evidence *evidence = alloc_zeroed(count, sizeof(*evidence));
        AUTO_FREE bool *is_heap = alloc_zeroed(profile->events.count, sizeof(*is_heap));

        vec_each(event, &profile->events)
                is_heap[event - profile->events.items] = event_is_heap(event);
        vec_each(sample, &profile->samples)
                if (!profile_is_pooled(profile, sample->labels))
                        evidence_add(
                                &evidence[profile->label_sets.items[sample->labels]
                                                  .values[LABEL_THREAD]],
                                &profile->contexts.items[sample->stack], is_heap[sample->event],
                                profile_thread_state(profile, sample->labels) == THREAD_RUNNING,
                                sample->weight.samples);
        /* Pooled threads have theirs already. */
        for (size_t first = 0, end = 0; first < count; first = ++end) {
                while (end < count && !threads[end].is_pooled)
                        end++;
                roles_infer(&threads[first], &evidence[first], end - first, rules);
        }
}
