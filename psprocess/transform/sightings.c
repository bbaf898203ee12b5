/* Finding the nearest sighting of an opener. */
#include "psprocess/transform/sightings.h"

#include <sys/param.h>

struct opener_sighting sighting_of(const struct timeline *timeline,
                                   const struct timed_sample *timed)
{
        return (struct opener_sighting){timeline->tasks.items[timed->task].pid, NO_INDEX,
                                        timed->start_us + timed->span_us / 2};
}

static int compare_sightings(const void *left, const void *right)
{
        const struct opener_sighting *a = left, *b = right;

        return COMPARE(a->pid, b->pid) ?: COMPARE(a->anchor, b->anchor)
               ?: COMPARE(a->time_us, b->time_us);
}

void sightings_sort(sighting_vec *sightings)
{
        vec_sort(sightings, compare_sightings);
}

uint64_t sightings_distance(const sighting_vec *sightings, struct opener_sighting wanted)
{
        size_t low = 0, high = sightings->count;
        uint64_t nearest = UINT64_MAX;

        while (low < high) {
                size_t middle = (low + high) / 2;

                if (compare_sightings(&sightings->items[middle], &wanted) < 0)
                        low = middle + 1;
                else
                        high = middle;
        }
        for (size_t i = low ? low - 1 : 0; i <= low && i < sightings->count; i++) {
                const struct opener_sighting *seen = &sightings->items[i];

                if (seen->pid == wanted.pid && seen->anchor == wanted.anchor)
                        nearest = MIN(nearest, MAX(seen->time_us, wanted.time_us) -
                                                       MIN(seen->time_us, wanted.time_us));
        }
        return nearest;
}
