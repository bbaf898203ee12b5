/* Copying one sample into a ring. */
#ifndef PSRUN_AGENT_SAMPLE_H
#define PSRUN_AGENT_SAMPLE_H

#include <ucontext.h>

#include "psrun/agent/ring.h"

/* The part of a thread's own stack that can hold frames. */
struct stack_bounds {
        uint64_t low;
        uint64_t high;
};

struct stack_bounds sample_main_stack(void);
/* Of the calling thread, which was created with that much stack. outermost lies in its first frame.
 */
struct stack_bounds sample_thread_stack(const void *outermost, size_t stack_bytes);

/* With the stack from the context's stack_address up. False if there is no room. */
bool sample_send_heap(struct agent_ring *ring, const struct message_heap *change,
                      struct message_context *context, struct stack_bounds stack);
/* Counts the sample as lost if there is no room. Call it with all signals blocked. */
void sample_send(struct agent_ring *ring, struct message_sample sample, const ucontext_t *context,
                 struct stack_bounds stack);

#endif
