/* The unwinder: from a thread's registers and a copy of its stack to its callers. */
#ifndef PSRUN_UNWIND_UNWIND_H
#define PSRUN_UNWIND_UNWIND_H

#include "psrun/space/tasks.h"
#include "psrun/stream/arch.h"

#define STACK_FRAMES_MAX 4096

/* Appends the callers of the code at context->pc, innermost first, each as an address inside its
 * call. Says why they stop short of the thread's start, if they do. Any bytes are harmless. */
enum stack_cut unwind(struct tasks *tasks, struct process *process, const struct abi *abi,
                      const struct user_context *context, place_vec *callers);

#endif
