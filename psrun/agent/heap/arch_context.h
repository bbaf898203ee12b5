/* The calling function's own registers, without getcontext's system call. */
#ifndef PSRUN_AGENT_HEAP_ARCH_CONTEXT_H
#define PSRUN_AGENT_HEAP_ARCH_CONTEXT_H

#include "psrun/agent/channel.h"

/* Sets the place, the stack pointer, and the registers that a call preserves. */
static inline __attribute__((always_inline)) void arch_take_context(struct message_context *context)
{
#if defined(__x86_64__)
        enum { STACK_POINTER = 7 };

        __asm__ volatile("mov %%rbx, 8 * 3(%1)\n"
                         "mov %%rbp, 8 * 6(%1)\n"
                         "mov %%rsp, 8 * 7(%1)\n"
                         "mov %%r12, 8 * 12(%1)\n"
                         "mov %%r13, 8 * 13(%1)\n"
                         "mov %%r14, 8 * 14(%1)\n"
                         "mov %%r15, 8 * 15(%1)\n"
                         "1: lea 1b(%%rip), %0"
                         : "=&a"(context->pc)
                         : "r"(context->registers)
                         : "memory");
        context->known = 0xf0c8;
#elif defined(__aarch64__)
        enum { STACK_POINTER = 31 };

        __asm__ volatile("stp x19, x20, [%1, #8 * 19]\n"
                         "stp x21, x22, [%1, #8 * 21]\n"
                         "stp x23, x24, [%1, #8 * 23]\n"
                         "stp x25, x26, [%1, #8 * 25]\n"
                         "stp x27, x28, [%1, #8 * 27]\n"
                         "stp x29, x30, [%1, #8 * 29]\n"
                         "mov %0, sp\n"
                         "str %0, [%1, #8 * 31]\n"
                         "adr %0, ."
                         : "=&r"(context->pc)
                         : "r"(context->registers)
                         : "memory");
        context->known = 0xfff80000;
#else
#error "The agent knows the registers of x86-64 and aarch64 only."
#endif
        context->stack_address = context->registers[STACK_POINTER];
}

#endif
