/* The growable array. */
#ifndef PSPROF_VEC_H
#define PSPROF_VEC_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "psprof/alloc.h"

/* An array of type; all zeroes is the empty one. Name it with a typedef to pass it around. */
#define VEC(type)                                                                                  \
        struct {                                                                                   \
                __typeof__(type) *items;                                                           \
                size_t count;                                                                      \
                size_t capacity;                                                                   \
        }

#define vec_item_size(vec) sizeof(__typeof__((vec)->items[0]))
/* Appends n zeroed items and gives the first. Pointers to earlier items become invalid. */
#define vec_extend(vec, n) ((__typeof__((vec)->items))vec_grow((vec), vec_item_size(vec), (n)))
#define vec_push(vec) vec_extend(vec, 1)
/* Appends copies of the items of a VEC or a TABLE. */
#define vec_append(vec, from)                                                                      \
        ((from)->count ? memcpy(vec_extend(vec, (from)->count), (from)->items,                     \
                                (from)->count * vec_item_size(vec))                                \
                       : NULL)
#define vec_sort(vec, compare) vec_sort_items((vec), vec_item_size(vec), (compare))
/* The same with qsort_r's kind of comparator. */
#define vec_sort_with(vec, compare, context)                                                       \
        ((vec)->items                                                                              \
                 ? qsort_r((vec)->items, (vec)->count, vec_item_size(vec), (compare), (context))   \
                 : (void)0)
/* vec_each(row, &rows) declares row as a pointer to each item. The body must not grow the array. */
#define vec_each(item, vec)                                                                        \
        for (__typeof__((vec)->items[0]) *(item) = (vec)->items;                                   \
             (item) && (item) < (vec)->items + (vec)->count; (item)++)
/* Gives a copy of a VEC's struct items of its own, with no room to spare. */
#define vec_unshare(vec) vec_copy_items((vec), vec_item_size(vec))
#define AUTO_VEC GUARD(vec_deinit)

/* Frees the items of any VEC, and leaves it empty. */
void vec_deinit(void *vec);

__attribute__((returns_nonnull)) void *vec_grow(void *vec, size_t item_size, size_t added);
void vec_copy_items(void *vec, size_t item_size);
void vec_sort_items(void *vec, size_t item_size, int (*compare)(const void *, const void *));

typedef VEC(const char *) string_vec;
typedef VEC(uint32_t) index_vec;

#endif
