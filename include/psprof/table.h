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

/* A table of one type, whose entries can also be read as those of a VEC. */
#define TABLE(type)                                                                                \
        union {                                                                                    \
                struct table table;                                                                \
                struct {                                                                           \
                        __typeof__(type) *items;                                                   \
                        size_t count;                                                              \
                };                                                                                 \
        }

static inline struct table table_empty(size_t key_size, size_t entry_size)
{
        return (struct table){.key_size = key_size, .entry_size = entry_size};
}

/* The same for a table whose entries are all key. */
#define table_of_keys(type) table_empty(sizeof(type), sizeof(type))

/* Frees the entries, and leaves the table empty and usable. */
void table_deinit(struct table *table);

/* Pointers to entries are valid until the next insertion or removal. */
void *table_find(const struct table *table, const void *key);
/* Finds the entry, or adds one that is zeroed after its key. added may be NULL. */
__attribute__((returns_nonnull)) void *table_insert(struct table *table, const void *key,
                                                    bool *added);
/* The index of the entry with this one's key. If there is none, all of this one is copied in. */
uint32_t table_intern(struct table *table, const void *entry);
/* Adds a zeroed entry at the end, without an index. */
__attribute__((returns_nonnull)) void *table_append(struct table *table);
/* Frees the index, so that entries may be changed or reordered. Without an index, nothing can be
 * found or removed; the next insertion makes a new one. */
void table_drop_index(struct table *table);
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
