/* The hash table: entries of one size, kept side by side in the order of their insertion. */
#ifndef PSPROF_TABLE_H
#define PSPROF_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An entry begins with its key, which is compared as bytes and so must hold no padding.
 * For a string key, use the pointer that names_intern gives. */
struct table {
        unsigned char *entries;
        size_t count;
        size_t key_size;
        size_t entry_size;
        size_t capacity;
        uint32_t *slots;
        size_t slot_count;
};

void table_init(struct table *table, size_t key_size, size_t entry_size);
/* Frees the entries, and leaves the table empty and usable. */
void table_deinit(struct table *table);

/* Pointers to entries are valid until the next insertion or removal. */
void *table_find(const struct table *table, const void *key);
/* Finds the entry, or adds one that is zeroed after its key. added may be NULL. */
__attribute__((returns_nonnull)) void *table_insert(struct table *table, const void *key,
                                                    bool *added);
/* The last entry takes the place, and the index, of the removed one. */
bool table_remove(struct table *table, const void *key);

static inline void *table_at(const struct table *table, size_t index)
{
        return table->entries + index * table->entry_size;
}

static inline uint32_t table_index_of(const struct table *table, const void *entry)
{
        return (uint32_t)((size_t)((const unsigned char *)entry - table->entries) /
                          table->entry_size);
}

uint64_t hash_bytes(const void *bytes, size_t size);

#endif
