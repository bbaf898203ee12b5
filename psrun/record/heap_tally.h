/* The sums of the heap's events, by stack and thread. */
#ifndef PSRUN_RECORD_HEAP_TALLY_H
#define PSRUN_RECORD_HEAP_TALLY_H

#include "psprof/heap.h"
#include "psrun/record/live_heap.h"

struct heap_sum {
        uint32_t stack;
        uint32_t thread;
        uint32_t event; /* an enum heap_event */
        uint32_t is_short_lived;
        /* The key ends here. */
        uint64_t samples;
        double amount;
        double variance;
};

/* A block has the time at which it was allocated. Timed samples point at the sums. Each event has
 * a budget of its own, so that frequent allocations thin neither the leaks nor the CPU's samples.
 * It cannot be moved. */
struct heap_tally {
        TABLE(struct heap_sum) sums;
        struct timeline timelines[HEAP_EVENT_COUNT]; /* by CLOCK_MONOTONIC */
        struct thinner thinners[HEAP_EVENT_COUNT];
        size_t budget; /* 0 for no timed samples */
};

/* It starts as a copy of original, unless that is NULL. */
void heap_tally_init(struct heap_tally *tally, size_t budget, const struct heap_tally *original);
void heap_tally_deinit(struct heap_tally *tally);

/* Counts a block as allocated, unless it has been. Its lifetime is known by then. */
void heap_tally_add_released(struct heap_tally *tally, struct heap_block *block, uint64_t time_ns);
/* Counts the heap's peak, and its live blocks as allocated and leaked. */
void heap_tally_add_heap(struct heap_tally *tally, const struct live_heap *heap);

#endif
