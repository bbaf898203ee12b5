/* The addresses of the sampled blocks that are live: a hash set that every free looks into. */
#ifndef PSRUN_AGENT_HEAP_BLOCKS_H
#define PSRUN_AGENT_HEAP_BLOCKS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* With linear probing, and mostly empty. */
struct block_set {
        size_t mask;
        _Atomic uintptr_t *slots;
};

extern __attribute__((visibility("hidden"))) const struct block_set *_Atomic block_set;

static inline size_t blocks_home(const struct block_set *set, uintptr_t address)
{
        return (address * UINT64_C(0x9e3779b97f4a7c15)) >> 32 & set->mask;
}

/* These two take no lock, and are for the block's owner. False is certain. */
static inline bool blocks_might_hold(const void *block)
{
        const struct block_set *set = atomic_load_explicit(&block_set, memory_order_acquire);

        return __builtin_expect(
                atomic_load_explicit(&set->slots[blocks_home(set, (uintptr_t)block)],
                                     memory_order_relaxed) != 0,
                false);
}
/* Slower, and seldom wrong. */
bool blocks_likely_hold(const void *block);

/* Only one thread at a time may call these. */
bool blocks_make_room(void);
void blocks_add(const void *block);
/* False if it was not there. */
bool blocks_remove(const void *block);
/* In a forked child, to which the parent's blocks do not count. */
void blocks_forget(void);

#endif
