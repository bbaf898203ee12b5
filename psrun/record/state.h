/* What the recorder holds, for the files of this folder alone. */
#ifndef PSRUN_RECORD_STATE_H
#define PSRUN_RECORD_STATE_H

#include "psrun/record/heap.h"
#include "psrun/record/recorder.h"
#include "psrun/record/stack_tree.h"
#include "psrun/record/timing.h"
#include "psrun/record/usage.h"
#include "psrun/record/waits.h"
#include "psrun/space/keep.h"
#include "psrun/space/tasks.h"

struct recorder {
        struct sink sink;
        const struct measurement *measurement;
        struct images images;
        struct tasks tasks;
        struct tasks agent_tasks; /* from the records that are for the heap */
        struct keeper keeper;
        place_vec places; /* room for one stack, innermost first */
        /* Each thread and label multiplies the stacks. Past so many of the profile's samples, or of
         * the heap's sums, a new one keeps only its leaf. */
        size_t rows_max;

        /* Of this interval. In the profile, a location's module is an index into sampled_images,
         * its address is a place's, and LABEL_TASK is an index into tasks.threads. */
        struct profile profile;
        VEC(struct image *) sampled_images;
        struct stack_tree tree;
        struct table counts;
        VEC(struct event_totals) totals; /* by event */
        uint64_t sample_count;
        size_t command_bytes;
        struct timing timing;
        struct usage_log usage;
        struct wait_names wait_names;
        struct heap_recorder heaps;
};

/* The index of an image among sampled_images, which it joins if need be. context is the
 * recorder. */
uint32_t recorder_module_of(void *context, struct image *image);
/* Takes a RECORD_SAMPLE of that thread. */
void recorder_add_sample(struct recorder *recorder, struct thread *thread,
                         const struct record *record);
/* The stack of a RECORD_HEAP that has one, from the call into the agent. */
uint32_t recorder_find_heap_stack(struct recorder *recorder, struct tasks *tasks,
                                  const struct record *record);
/* After a sample: reads the command line of the thread's process, if that is due. */
void recorder_seek_command(struct recorder *recorder, const struct thread *thread);
/* Waits for the binaries that are being kept, and tells of those that could not be. */
void recorder_finish_keeping(struct recorder *recorder);

#endif
