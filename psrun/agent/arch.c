/* An interrupted thread's registers, and the processor's relocations. */
#include "psrun/agent/arch.h"

#include <elf.h>
#include <errno.h>

#if defined(__x86_64__)

#define RED_ZONE_BYTES 128

uint64_t arch_pc(const ucontext_t *context)
{
        return (uint64_t)context->uc_mcontext.gregs[REG_RIP];
}

uint64_t arch_stack_start(const ucontext_t *context)
{
        return (uint64_t)context->uc_mcontext.gregs[REG_RSP] - RED_ZONE_BYTES;
}

void arch_copy_registers(const ucontext_t *context, struct message_context *copy)
{
        static const int by_dwarf_number[] = {
                REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
                REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
        };
        const size_t count = sizeof(by_dwarf_number) / sizeof(by_dwarf_number[0]);

        for (size_t i = 0; i < count; i++)
                copy->registers[i] = (uint64_t)context->uc_mcontext.gregs[by_dwarf_number[i]];
        copy->known = (UINT64_C(1) << count) - 1;
}

/* The instruction leaves its return address in rcx. */
bool arch_call_was_interrupted(const ucontext_t *context)
{
        const greg_t *registers = context->uc_mcontext.gregs;

        return registers[REG_RAX] == -EINTR && registers[REG_RCX] == registers[REG_RIP];
}

bool arch_fills_got_slot(uint32_t type)
{
        return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT;
}

#elif defined(__aarch64__)

uint64_t arch_pc(const ucontext_t *context)
{
        return context->uc_mcontext.pc;
}

uint64_t arch_stack_start(const ucontext_t *context)
{
        return context->uc_mcontext.sp;
}

void arch_copy_registers(const ucontext_t *context, struct message_context *copy)
{
        for (size_t i = 0; i < 31; i++)
                copy->registers[i] = context->uc_mcontext.regs[i];
        copy->registers[31] = context->uc_mcontext.sp;
        copy->known = UINT32_MAX;
}

/* The page before the present one may not be mapped. */
bool arch_call_was_interrupted(const ucontext_t *context)
{
        const uint32_t svc = 0xd4000001;
        uint64_t pc = context->uc_mcontext.pc;

        return context->uc_mcontext.regs[0] == (uint64_t)-EINTR && pc % 4096 &&
               ((const uint32_t *)pc)[-1] == svc;
}

bool arch_fills_got_slot(uint32_t type)
{
        return type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT;
}

#else
#error "The agent knows the registers of x86-64 and aarch64 only."
#endif
