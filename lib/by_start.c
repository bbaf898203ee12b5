/* A radix sort, as qsort took a third of the time of naming a large library's addresses. */
#include "psprof/by_start.h"

#include <stdlib.h>
#include <string.h>

#define DIGIT_BITS 11
#define DIGIT_VALUES (1U << DIGIT_BITS)

struct key {
        uint64_t start;
        size_t index;
};

static void sort_by_digit(const struct key *keys, struct key *sorted, size_t count, unsigned shift)
{
        size_t next[DIGIT_VALUES + 1] = {0};

        for (size_t i = 0; i < count; i++)
                next[(keys[i].start >> shift) % DIGIT_VALUES + 1]++;
        for (size_t digit = 1; digit < DIGIT_VALUES; digit++)
                next[digit] += next[digit - 1];
        for (size_t i = 0; i < count; i++)
                sorted[next[(keys[i].start >> shift) % DIGIT_VALUES]++] = keys[i];
}

void sort_by_start(struct by_start array, int (*break_tie)(const void *, const void *))
{
        if (array.count < 2)
                return;
        size_t size = array.item_size;
        AUTO_FREE struct key *keys = alloc_resize(NULL, array.count, sizeof(*keys));
        AUTO_FREE struct key *spare = alloc_resize(NULL, array.count, sizeof(*keys));
        AUTO_FREE char *copy =
                memcpy(alloc_resize(NULL, array.count, size), array.items, array.count * size);
        uint64_t used_bits = 0;

        for (size_t i = 0; i < array.count; i++) {
                keys[i] = (struct key){start_at(array, i), i};
                used_bits |= keys[i].start;
        }
        for (unsigned shift = 0; shift < 64 && used_bits >> shift; shift += DIGIT_BITS) {
                struct key *sorted = spare;

                sort_by_digit(keys, sorted, array.count, shift);
                spare = keys;
                keys = sorted;
        }
        for (size_t i = 0, first = 0; i < array.count; i++) {
                memcpy(array.items + i * size, copy + keys[i].index * size, size);
                if (i + 1 < array.count && keys[i + 1].start == keys[i].start)
                        continue;
                if (break_tie && i > first)
                        qsort(array.items + first * size, i + 1 - first, size, break_tie);
                first = i + 1;
        }
}

size_t count_up_to(struct by_start array, uint64_t address)
{
        size_t low = 0;

        for (size_t high = array.count; low < high;) {
                size_t middle = low + (high - low) / 2;

                if (start_at(array, middle) <= address)
                        low = middle + 1;
                else
                        high = middle;
        }
        return low;
}
