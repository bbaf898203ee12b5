/* The hash table: linear probing over slots that hold an entry's index plus one. */
#include "psprof/table.h"

#include <stdlib.h>
#include <string.h>

#include "psprof/alloc.h"

static inline uint64_t mix(uint64_t hash, uint64_t word)
{
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        return hash ^ (hash >> 32);
}

static inline uint64_t hash_inline(const void *bytes, size_t size)
{
        const unsigned char *next = bytes;
        uint64_t hash = size;
        uint64_t word;

        for (; size >= sizeof(word); size -= sizeof(word), next += sizeof(word)) {
                memcpy(&word, next, sizeof(word));
                hash = mix(hash, word);
        }
        for (word = 0; size > 0; size--)
                word = word << 8 | *next++;
        return mix(mix(hash, word), 0);
}

uint64_t hash_bytes(const void *bytes, size_t size)
{
        return hash_inline(bytes, size);
}

/* Keys are a few words long, for which a call of memcmp costs more than the comparing. */
static inline bool same_key(const unsigned char *a, const unsigned char *b, size_t size)
{
        size_t done = 0;

        for (; done + sizeof(uint64_t) <= size; done += sizeof(uint64_t))
                if (memcmp(a + done, b + done, sizeof(uint64_t)) != 0)
                        return false;
        return done == size || memcmp(a + done, b + done, size - done) == 0;
}

void table_deinit(struct table *table)
{
        free(table->entries);
        free(table->slots);
        *table = table_empty(table->key_size, table->entry_size);
}

static size_t home_slot(const struct table *table, const void *key)
{
        return hash_bytes(key, table->key_size) & (table->slot_count - 1);
}

static size_t next_slot(const struct table *table, size_t slot)
{
        return (slot + 1) & (table->slot_count - 1);
}

static inline __attribute__((always_inline)) size_t probe(const struct table *table,
                                                          const void *key, size_t key_size)
{
        size_t slot = hash_inline(key, key_size) & (table->slot_count - 1);

        while (table->slots[slot] &&
               !same_key(table_at(table, table->slots[slot] - 1), key, key_size))
                slot = next_slot(table, slot);
        return slot;
}

/* The slot of key, or the empty one where it would go. Stacks, samples and strings are found by
 * keys of one or two words, and for a constant size the loops unroll. */
static inline __attribute__((always_inline)) size_t find_slot(const struct table *table,
                                                              const void *key)
{
        if (table->key_size == sizeof(uint64_t))
                return probe(table, key, sizeof(uint64_t));
        if (table->key_size == 2 * sizeof(uint64_t))
                return probe(table, key, 2 * sizeof(uint64_t));
        return probe(table, key, table->key_size);
}

static void make_room(struct table *table)
{
        if (table->count < table->capacity)
                return;
        /* Past what a slot can index, ask for the impossible. */
        table->capacity = table->capacity > UINT32_MAX / 2 ? SIZE_MAX
                          : table->capacity                ? table->capacity * 2
                                                           : 4;
        table->entries = alloc_resize(table->entries, table->capacity, table->entry_size);
}

static void grow(struct table *table)
{
        make_room(table);
        free(table->slots);
        table->slot_count = table->capacity * 2;
        table->slots = alloc_zeroed(table->slot_count, sizeof(*table->slots));
        for (size_t i = 0; i < table->count; i++) {
                size_t slot = home_slot(table, table_at(table, i));

                while (table->slots[slot])
                        slot = next_slot(table, slot);
                table->slots[slot] = (uint32_t)i + 1;
        }
}

void *table_find(const struct table *table, const void *key)
{
        uint32_t number = table->count ? table->slots[find_slot(table, key)] : 0;

        return number ? table_at(table, number - 1) : NULL;
}

void *table_insert(struct table *table, const void *key, bool *added)
{
        if (!table->slots)
                grow(table);
        size_t slot = find_slot(table, key);

        if (added)
                *added = !table->slots[slot];
        if (table->slots[slot])
                return table_at(table, table->slots[slot] - 1);
        if (table->count == table->capacity) {
                grow(table);
                slot = find_slot(table, key);
        }
        unsigned char *entry = table_at(table, table->count++);

        table->slots[slot] = (uint32_t)table->count;
        memset(entry + table->key_size, 0, table->entry_size - table->key_size);
        return memcpy(entry, key, table->key_size);
}

uint32_t table_intern(struct table *table, const void *entry)
{
        uint32_t number = table->slots ? table->slots[find_slot(table, entry)] : 0;
        bool added;

        if (number)
                return number - 1;

        void *known = table_insert(table, entry, &added);

        if (added)
                memcpy(known, entry, table->entry_size);
        return table_index_of(table, known);
}

void *table_append(struct table *table)
{
        if (table->slots)
                table_drop_index(table);
        make_room(table);
        return memset(table_at(table, table->count++), 0, table->entry_size);
}

void table_drop_index(struct table *table)
{
        free(table->slots);
        table->slots = NULL;
}

/* Moves back the later slots of the run that could no longer be reached across the hole. */
static void empty_slot(struct table *table, size_t hole)
{
        size_t mask = table->slot_count - 1;

        for (size_t slot = next_slot(table, hole); table->slots[slot];
             slot = next_slot(table, slot)) {
                size_t home = home_slot(table, table_at(table, table->slots[slot] - 1));

                if (((slot - home) & mask) >= ((slot - hole) & mask)) {
                        table->slots[hole] = table->slots[slot];
                        hole = slot;
                }
        }
        table->slots[hole] = 0;
}

bool table_remove(struct table *table, const void *key)
{
        if (!table->count)
                return false;
        size_t slot = find_slot(table, key);
        uint32_t number = table->slots[slot];

        if (!number)
                return false;
        empty_slot(table, slot);
        if (number != table->count) {
                const void *last = table_at(table, table->count - 1);

                table->slots[find_slot(table, last)] = number;
                memcpy(table_at(table, number - 1), last, table->entry_size);
        }
        table->count--;
        return true;
}
