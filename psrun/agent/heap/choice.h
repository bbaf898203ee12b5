/* Choosing the allocations to sample.
 *
 * Each thread counts down the bytes to its next sample. The gaps are exponential, so a block's
 * chance depends on its size alone, and no pattern of allocations can hide. A block of the
 * interval's size or more is always chosen. psrun's heap_chance is this rule. */
#ifndef PSRUN_AGENT_HEAP_CHOICE_H
#define PSRUN_AGENT_HEAP_CHOICE_H

#include <stdbool.h>

#include "psrun/agent/kernel.h"
#include "psrun/stream/heap.h"

/* At most the interval, and 0 until the thread has called choice_takes. */
extern __attribute__((visibility("hidden"))) THREAD_LOCAL uint64_t choice_countdown;

/* All that most allocations cost. If false, ask choice_takes. */
static inline bool choice_passes_over(size_t size)
{
        uint64_t charge = size + HEAP_BLOCK_CHARGE;

        if (__builtin_expect(charge >= choice_countdown, false))
                return false;
        choice_countdown -= charge;
        return true;
}

/* Gives the interval by which the block was chosen, or 0. The thread goes over to the interval that
 * is wanted after its next sample. */
uint64_t choice_takes(size_t size, uint64_t wanted);
/* In a forked child, whose choices would otherwise be its siblings'. */
void choice_start_afresh(void);

#endif
