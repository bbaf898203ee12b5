/* The growable array's untyped half. */
#include "psprof/vec.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The layout of every VEC. */
struct __attribute__((may_alias)) any_vec {
        unsigned char *items;
        size_t count;
        size_t capacity;
};

void vec_deinit(void *vec)
{
        struct any_vec *any = vec;

        free(any->items);
        *any = (struct any_vec){0};
}

void *vec_grow(void *vec, size_t item_size, size_t added)
{
        struct any_vec *any = vec;

        if (!any->items || added > any->capacity - any->count) {
                size_t needed = added > SIZE_MAX - any->count ? SIZE_MAX : any->count + added;
                size_t grown = any->capacity + any->capacity / 2 + 4;

                any->capacity = needed > grown ? needed : grown;
                any->items = alloc_resize(any->items, any->capacity, item_size);
        }
        unsigned char *first = any->items + any->count * item_size;

        any->count += added;
        return memset(first, 0, added * item_size);
}

void vec_sort_items(void *vec, size_t item_size, int (*compare)(const void *, const void *))
{
        struct any_vec *any = vec;

        /* Much of what is sorted arrives in order. */
        for (size_t i = 1; i < any->count; i++) {
                if (compare(any->items + (i - 1) * item_size, any->items + i * item_size) > 0) {
                        qsort(any->items, any->count, item_size, compare);
                        return;
                }
        }
}

void vec_copy_items(void *vec, size_t item_size)
{
        struct any_vec *any = vec;
        struct any_vec shared = *any;

        *any = (struct any_vec){0};
        if (shared.count)
                *any = (struct any_vec){memcpy(alloc_resize(NULL, shared.count, item_size),
                                               shared.items, shared.count * item_size),
                                        shared.count, shared.count};
}
