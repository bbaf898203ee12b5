/* One process's sampled blocks: those that are live, and those that were at its peak.
 *
 * The largest value of a noisy estimate is too large, and shows whichever short-lived blocks chance
 * favoured. So the blocks are dealt into two halves. Each half finds the moment of its own peak,
 * and the other half's blocks are counted at that moment. A block that was certain to be sampled is
 * in both halves, so exact figures stay exact. */
#ifndef PSRUN_RECORD_LIVE_HEAP_H
#define PSRUN_RECORD_LIVE_HEAP_H

#include "psprof/table.h"
#include "psprof/vec.h"

struct heap_block {
        uint64_t address;
        uint64_t size;
        double chance; /* with which it was sampled */
        uint64_t time_ns;
        uint32_t stack;
        uint32_t thread;
        bool is_mapping;
        bool is_rest;    /* of a mapping, whose call another part stands for */
        bool is_counted; /* as allocated, already */
        /* live_heap_add sets these. Moments count the heap's changes. */
        uint8_t half;
        uint64_t born;
        uint64_t died;
};

typedef VEC(struct heap_block) heap_block_vec;

struct live_heap {
        TABLE(struct heap_block) blocks;
        heap_block_vec mappings; /* sorted and disjoint */
        heap_block_vec departed; /* freed, and perhaps live at a peak */
        size_t departed_limit;
        uint64_t bytes; /* the estimate of those live */
        uint64_t moment;
        struct heap_half {
                uint64_t bytes;
                uint64_t peak_bytes;
                uint64_t peak_moment;
        } halves[2];
        uint64_t random;
};

/* The chance with which the agent samples a block. */
double heap_chance(uint64_t size, uint64_t interval);

void live_heap_init(struct live_heap *heap, uint64_t seed);
void live_heap_deinit(struct live_heap *heap);

/* Its addresses must have been released. */
void live_heap_add(struct live_heap *heap, struct heap_block block);
/* These append what they release. Mappings are trimmed and split. */
void live_heap_free(struct live_heap *heap, uint64_t address, heap_block_vec *released);
void live_heap_unmap(struct live_heap *heap, uint64_t start, uint64_t end,
                     heap_block_vec *released);
void live_heap_free_all(struct live_heap *heap, heap_block_vec *released);

/* Visits each block that is live or counts toward the peak, with the part of it that does so. */
void live_heap_visit(const struct live_heap *heap,
                     void (*visit)(void *context, const struct heap_block *block, bool is_live,
                                   double peak_share),
                     void *context);

#endif
