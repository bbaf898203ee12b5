/* Which threads of a timed index stay apart, and which are merged. */
#include "psprocess/view/time/timed_threads.h"

static struct timed_thread merged_thread(uint32_t group, uint32_t role)
{
        return (struct timed_thread){group, 0, NO_INDEX, NO_INDEX,
                                     role == ROLE_HELPER ? ROLE_HELPER : ROLE_PLAIN};
}

static struct timed_thread own_thread(const struct timed_index *index,
                                      const struct profile *profile, uint32_t set)
{
        const uint32_t *values = profile->label_sets.items[set].values;
        uint32_t role = profile_thread(profile, set)->role;

        if (profile_is_pooled(profile, set))
                return merged_thread(NO_INDEX, role);
        return (struct timed_thread){values[index->split], values[LABEL_RUN], values[LABEL_RANK],
                                     values[LABEL_THREAD], role};
}

/* How many values of a label the sets have. */
static size_t count_values(const struct profile *profile, const index_vec *sets, enum label label)
{
        GUARD(table_deinit) struct table seen = table_of_keys(uint32_t);

        vec_each(set, sets)
                if (profile->label_sets.items[*set].values[label] != NO_INDEX)
                        table_intern(&seen, &profile->label_sets.items[*set].values[label]);
        return seen.count;
}

/* The pool's samples do not say whose they are, so it has all the threads that have none. */
static void count_pooled(struct timed_index *index, const struct profile *profile,
                         const bool *is_seen)
{
        const label_value_table *threads = &profile->labels[LABEL_THREAD];

        vec_each(thread, threads) {
                struct timed_thread key = merged_thread(NO_INDEX, thread->role);
                struct timed_thread *pool = table_find(&index->threads.table, &key);

                if (pool)
                        pool->merged += !is_seen[thread - threads->items];
        }
}

uint32_t *timed_threads_add(struct timed_index *index, const struct report *report,
                            const struct timed_limits *limits)
{
        const struct profile *profile = report->profile;
        uint32_t *of_set = alloc_zeroed(profile->label_sets.count, sizeof(*of_set));
        AUTO_FREE bool *is_seen = alloc_zeroed(profile->labels[LABEL_THREAD].count, sizeof(bool));
        AUTO_VEC index_vec sets = {0};

        vec_each(document, &profile->documents)
                vec_each(timed, &document->timeline.samples) {
                        uint32_t set = profile->samples.items[timed->sample].labels;

                        if (!of_set[set])
                                *vec_push(&sets) = set;
                        of_set[set] = 1;
                        index->has_pool |= profile_is_pooled(profile, set);
                }
        /* A host's lane would hold only those of its ranks that are not in the pool. */
        index->split = index->has_pool && count_values(profile, &sets, LABEL_RANK) <= limits->groups
                               ? LABEL_RANK
                               : report->split;

        bool cuts_groups = limits->is_named && index->split == report->split &&
                           count_values(profile, &sets, index->split) > limits->groups;
        bool merges = count_values(profile, &sets, LABEL_THREAD) > limits->threads;

        index->is_partial = index->has_pool || limits->is_named || merges;
        vec_each(set, &sets) {
                struct timed_thread key = own_thread(index, profile, *set);
                uint32_t thread = key.thread;

                if (key.group == NO_INDEX || (cuts_groups && !limits->is_named[key.group]))
                        key = merged_thread(NO_INDEX, key.role);
                else if (merges)
                        key = merged_thread(key.group, key.role);
                of_set[*set] = table_intern(&index->threads.table, &key);
                if (thread == NO_INDEX)
                        continue;
                index->threads.items[of_set[*set]].merged += !is_seen[thread];
                is_seen[thread] = true;
        }
        if (index->has_pool)
                count_pooled(index, profile, is_seen);
        return of_set;
}
