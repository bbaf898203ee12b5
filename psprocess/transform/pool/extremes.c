/* A document is extreme if it leads one of several rankings. Each goes by the document alone, so
 * the extremes of a job are among those of its parts. They cover the ranks that a finding or --by
 * would name: the others wait for the one that is longest outside MPI or, where some of its time
 * is not sampled, for one that is little in MPI; see place_unseen_time. */
#include "psprocess/transform/pool/extremes.h"

#include <sys/param.h>

#include "psprof/heap.h"

#define PLACES_MAX 6
#define PLACES_OF_FURTHER_EVENTS 2

struct ranking {
        size_t count;
        struct ranked {
                double score;
                uint32_t document;
        } places[PLACES_MAX];
};

void extremes_deinit(struct extremes *extremes)
{
        vec_deinit(&extremes->rankings);
}

static void rank(struct extremes *extremes, size_t index, size_t places, struct ranked added)
{
        if (index == extremes->rankings.count)
                vec_push(&extremes->rankings);

        struct ranking *ranking = &extremes->rankings.items[index];
        size_t place = ranking->count;

        while (place && added.score > ranking->places[place - 1].score)
                place--;
        if (place == places)
                return;
        ranking->count = MIN(ranking->count + 1, places);
        memmove(&ranking->places[place + 1], &ranking->places[place],
                (ranking->count - place - 1) * sizeof(added));
        ranking->places[place] = added;
}

bool extremes_offer(struct extremes *extremes, const struct survey *survey, uint32_t document)
{
        const struct profile *profile = survey->profile;
        AUTO_FREE double *work = alloc_zeroed(profile->events.count, sizeof(*work));
        double outside = 0, in_mpi = 0;
        size_t index = 0;

        vec_each(thread, &survey->uses) {
                outside = MAX(outside, thread->uses[USE_WORK] + thread->uses[USE_STALL] +
                                               thread->uses[USE_OPENMP]);
                in_mpi = MAX(in_mpi, thread->uses[USE_MPI]);
        }
        vec_each(subtotal, &survey->subtotals)
                if (USE_BIT(subtotal->key.class.use) & WORKING_USES ||
                    event_is_heap(&profile->events.items[subtotal->key.event]))
                        work[subtotal->key.event] += (double)subtotal->weight.amount;
        /* The first rank often has a job of its own. */
        rank(extremes, index++, 1, (struct ranked){0, document});
        rank(extremes, index++, PLACES_MAX, (struct ranked){outside, document});
        rank(extremes, index++, PLACES_MAX, (struct ranked){-outside, document});
        rank(extremes, index++, PLACES_MAX, (struct ranked){-in_mpi, document});
        rank(extremes, index++, PLACES_MAX, (struct ranked){outside - in_mpi, document});
        for (size_t event = 0; event < profile->events.count; event++)
                rank(extremes, index++, event ? PLACES_OF_FURTHER_EVENTS : PLACES_MAX,
                     (struct ranked){work[event], document});
        return extremes_hold(extremes, document);
}

bool extremes_hold(const struct extremes *extremes, uint32_t document)
{
        vec_each(ranking, &extremes->rankings)
                for (size_t i = 0; i < ranking->count; i++)
                        if (ranking->places[i].document == document)
                                return true;
        return false;
}
