/* When the threads that open OpenMP regions were seen under each caller. */
#ifndef PSPROCESS_TRANSFORM_SIGHTINGS_H
#define PSPROCESS_TRANSFORM_SIGHTINGS_H

#include "psprof/profile.h"

struct opener_sighting {
        uint32_t pid;
        uint32_t anchor; /* a stack */
        uint64_t time_us;
};

typedef VEC(struct opener_sighting) sighting_vec;

/* Its process and time, with no anchor. */
struct opener_sighting sighting_of(const struct timeline *timeline,
                                   const struct timed_sample *timed);
void sightings_sort(sighting_vec *sightings);
/* The time to the nearest sorted sighting of that process and anchor, or UINT64_MAX. */
uint64_t sightings_distance(const sighting_vec *sightings, struct opener_sighting wanted);

#endif
