/* Arrays whose items begin with an address, their start. */
#ifndef PSPROF_BY_START_H
#define PSPROF_BY_START_H

#include <stdint.h>

#include "psprof/vec.h"

struct by_start {
        char *items;
        size_t count;
        size_t item_size;
};

#define BY_START(vec) ((struct by_start){(char *)(vec)->items, (vec)->count, vec_item_size(vec)})

static inline uint64_t start_at(struct by_start array, size_t index)
{
        return *(const uint64_t *)(array.items + index * array.item_size);
}

/* Items of one start are ordered by break_tie, or keep their order if it is NULL. */
void sort_by_start(struct by_start array, int (*break_tie)(const void *, const void *));

/* How many items of a sorted array start at or before the address. */
size_t count_up_to(struct by_start array, uint64_t address);

#endif
