/* What a source that watches threads from outside, by the wall clock, needs of the recorder. */
#ifndef PSRUN_RECORD_POLLING_H
#define PSRUN_RECORD_POLLING_H

#include "psrun/proc/tasks.h"
#include "psrun/record/recorder.h"

/* Appends the live processes with mappings that no earlier call gave. */
void recorder_take_new_processes(struct recorder *recorder, id_vec *pids);

/* False once a reset has dropped the thread. */
bool recorder_knows_thread(const struct recorder *recorder, int32_t pid, int32_t tid);
/* The samples that a thread has had while running, over all intervals. */
uint64_t recorder_running_samples(const struct recorder *recorder, int32_t pid, int32_t tid);

/* Whether the callers may go on beyond the copy of the stack. */
bool recorder_needs_more_stack(struct recorder *recorder, int32_t pid,
                               const struct user_context *context);

/* Adds samples with the place and callers of the thread's latest in that state, or for
 * THREAD_RUNNABLE in any state. False if it has had none in this interval. */
bool recorder_repeat_sample(struct recorder *recorder, int32_t pid, int32_t tid,
                            enum thread_state state, uint64_t weight);

#endif
