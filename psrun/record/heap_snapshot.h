/* Adding the heap's events to a document's profile. */
#ifndef PSRUN_RECORD_HEAP_SNAPSHOT_H
#define PSRUN_RECORD_HEAP_SNAPSHOT_H

#include "psrun/record/heap.h"

/* The copier leads from the recorder's profile to the document's, which has its other events.
 * task_numbers has each thread's place among the document's tasks, or NO_INDEX. timed gets the
 * timed samples, by CLOCK_MONOTONIC. */
void heap_snapshot(const struct heap_recorder *heaps, const uint32_t *task_numbers,
                   struct stack_copier *copier, timed_sample_vec *timed);

#endif
