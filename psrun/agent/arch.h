/* An interrupted thread's registers, and the processor's relocations. */
#ifndef PSRUN_AGENT_ARCH_H
#define PSRUN_AGENT_ARCH_H

#include <ucontext.h>

#include "psrun/agent/channel.h"

uint64_t arch_pc(const ucontext_t *context);
/* The lowest address of the stack that may hold something of the thread's. */
uint64_t arch_stack_start(const ucontext_t *context);
/* Sets registers and known. */
void arch_copy_registers(const ucontext_t *context, struct message_context *copy);
/* Whether the thread is returning from a system call that a signal made fail with EINTR. */
bool arch_call_was_interrupted(const ucontext_t *context);
/* Whether a relocation of this type puts a symbol's address into the global offset table. */
bool arch_fills_got_slot(uint32_t type);

#endif
