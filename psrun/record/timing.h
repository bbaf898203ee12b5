/* The recorder's timed samples, and their budget. */
#ifndef PSRUN_RECORD_TIMING_H
#define PSRUN_RECORD_TIMING_H

#include "psrun/space/tasks.h"
#include "psrun/stream/measurement.h"

/* It cannot be moved. */
struct timing {
        const struct measurement *measurement;
        struct timeline timeline; /* by CLOCK_MONOTONIC, in the order of arrival */
        struct thinner thinner;
        size_t busy_threads;
};

/* When samples fell, by CLOCK_MONOTONIC. */
struct sample_time {
        uint64_t since_ns; /* as in a sample_record */
        uint64_t end_ns;
};

void timing_init(struct timing *timing, const struct measurement *measurement);
void timing_deinit(struct timing *timing);

/* added has just been counted in the recorder's sample of that index. */
void timing_add(struct timing *timing, struct thread *thread, const struct sample *added,
                uint32_t index, struct sample_time when, bool is_running);
/* How many timed samples each of the heap's events may have. */
size_t timing_heap_samples(const struct timing *timing);
/* How many spans of usage the budget has room for. */
size_t timing_usage_spans(const struct timing *timing);
/* Adds the timed samples to a document's timeline, within what its usage leaves of the budget.
 * copies has each of the recorder's samples' index in the document, or NO_INDEX. */
void timing_copy(const struct timing *timing, const index_vec *copies, uint64_t start_us,
                 struct timeline *timeline);
/* After that: adds timed samples that point into the document already, and have their own budget.
 */
void timing_add_copies(const timed_sample_vec *samples, uint64_t start_us,
                       struct timeline *timeline);

#endif
