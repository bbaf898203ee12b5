/* Sampling the calling thread, by PAPI or by a timer. */
#ifndef PSRUN_AGENT_THREAD_H
#define PSRUN_AGENT_THREAD_H

#include <pthread.h>

#include "psrun/agent/maps.h"
#include "psrun/agent/sample.h"

struct thread_origin {
        int32_t creator_tid;
        bool signal_seems_blocked;
        size_t stack_bytes;
};

/* The functions of a C library, of which each link-map namespace has its own. */
struct thread_library {
        __typeof__(pthread_create) *create;
        __typeof__(pthread_key_create) *key_create;
        __typeof__(pthread_key_delete) *key_delete;
        __typeof__(pthread_setspecific) *setspecific;
};

/* Makes a key with which that library ends the sampling of each thread that has a value for it. */
bool thread_make_ending_key(struct thread_library library, pthread_key_t *key);

/* What a thread that the caller creates with these attributes, or NULL, inherits. */
struct thread_origin thread_as_origin(const pthread_attr_t *attributes);

/* Sampling ends by itself when the thread does. outermost lies in its first frame. Does nothing
 * in a thread that has begun. */
void thread_begin(struct thread_origin origin, const void *outermost);
/* refusal is why no thread of this program may be sampled, or FAILURE_NONE. */
void thread_begin_first(enum sampling_failure refusal);
void thread_restart_in_child(void);

int32_t thread_id(void);
/* Empty in a thread that has not begun. */
struct stack_bounds thread_stack(void);

/* Sends its name and CPU time. */
void thread_report_status(void);
void thread_announce_code(const struct code_segment *segments, size_t count);
void thread_pause(void);
void thread_resume(void);
/* Stops the sampling of every thread for good, and retires the agent. */
void thread_retire_all(enum sampling_failure cause);

#endif
