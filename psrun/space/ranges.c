/* Address ranges that replace one another. */
#include "psrun/space/ranges.h"

#include <string.h>

#include "psprof/by_start.h"

/* The index of the first range that ends after address, or the count. */
static size_t ranges_seek(const range_vec *ranges, uint64_t address)
{
        size_t started = count_up_to(BY_START(ranges), address);

        return started - (started > 0 && ranges->items[started - 1].end > address);
}

const struct range *ranges_find(const range_vec *ranges, uint64_t address)
{
        size_t index = ranges_seek(ranges, address);

        if (index == ranges->count || ranges->items[index].start > address)
                return NULL;
        return &ranges->items[index];
}

void ranges_put(range_vec *ranges, struct range range, void (*count_use)(void *owner, int change))
{
        size_t first = ranges_seek(ranges, range.start);
        size_t after = first;
        struct range pieces[3];
        size_t count = 0;

        while (after < ranges->count && ranges->items[after].start < range.end)
                after++;
        if (first < after && ranges->items[first].start < range.start) {
                pieces[count] = ranges->items[first];
                pieces[count++].end = range.start;
        }
        pieces[count++] = range;
        if (first < after && ranges->items[after - 1].end > range.end) {
                struct range tail = ranges->items[after - 1];

                tail.offset += range.end - tail.start;
                tail.start = range.end;
                pieces[count++] = tail;
        }
        for (size_t i = 0; count_use && i < count; i++)
                count_use(pieces[i].owner, 1);
        for (size_t i = first; count_use && i < after; i++)
                count_use(ranges->items[i].owner, -1);

        size_t rest = ranges->count - after;

        vec_extend(ranges, count);
        memmove(ranges->items + first + count, ranges->items + after, rest * sizeof(range));
        memcpy(ranges->items + first, pieces, count * sizeof(range));
        ranges->count = first + count + rest;
}
