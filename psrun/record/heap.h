/* The recorder's part in psrun --heap: each process's live heap, and the sums over all. */
#ifndef PSRUN_RECORD_HEAP_H
#define PSRUN_RECORD_HEAP_H

#include "psrun/record/heap_tally.h"
#include "psrun/space/tasks.h"
#include "psrun/stream/record.h"

/* It cannot be moved. */
struct heap_recorder {
        uint64_t interval;       /* the longest so far; 0 without --heap */
        struct heap_tally tally; /* of freed blocks, and of processes that have ended */
        struct table processes;
};

/* timed_samples is the budget of each event. */
void heap_recorder_init(struct heap_recorder *heaps, uint64_t interval, size_t timed_samples);
void heap_recorder_deinit(struct heap_recorder *heaps);

/* Takes a RECORD_HEAP of that thread. stack is for the changes that have one. */
void heap_recorder_add(struct heap_recorder *heaps, struct thread *thread,
                       const struct record *record, uint32_t stack);
/* Makes a tally of everything, as if the processes that still run had ended now. */
void heap_recorder_sum(const struct heap_recorder *heaps, struct heap_tally *tally);

#endif
