/* Address ranges that replace one another, as a process's mappings do. */
#ifndef PSRUN_SPACE_RANGES_H
#define PSRUN_SPACE_RANGES_H

#include <stdint.h>

#include "psprof/vec.h"

struct range {
        uint64_t start;
        uint64_t end;
        uint64_t offset; /* of start within the owner; it follows when the range is trimmed */
        void *owner;
};

/* Sorted and disjoint. */
typedef VEC(struct range) range_vec;

const struct range *ranges_find(const range_vec *ranges, uint64_t address);

/* Puts in a range that is not empty, and trims, splits or drops those that it overlaps.
 * count_use, unless NULL, hears of each range that an owner gains (1) or loses (-1), gains first.
 */
void ranges_put(range_vec *ranges, struct range range, void (*count_use)(void *owner, int change));

#endif
