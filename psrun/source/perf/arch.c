/* The registers that the kernel puts into a sample on this kind of CPU. */
#include "psrun/source/perf/arch.h"

#include <asm/perf_regs.h>

#include "psprof/alloc.h"

#if defined(__x86_64__)

const uint64_t arch_sampled_registers =
        ((UINT64_C(1) << (PERF_REG_X86_IP + 1)) - 1) | UINT64_C(0xff) << PERF_REG_X86_R8;
const uint64_t arch_program_counter = UINT64_C(1) << PERF_REG_X86_IP;

enum { AX, BX, CX, DX, SI, DI, BP, SP, IP, R8, R9, R10, R11, R12, R13, R14, R15 };

void arch_load_registers(struct user_context *context, const uint64_t *values)
{
        static const unsigned char by_dwarf_64[] = {AX, DX,  CX,  BX,  SI,  DI,  BP,  SP, R8,
                                                    R9, R10, R11, R12, R13, R14, R15, IP};
        static const unsigned char by_dwarf_32[] = {AX, CX, DX, BX, SP, BP, SI, DI, IP};
        const unsigned char *order = context->is_32_bit ? by_dwarf_32 : by_dwarf_64;
        size_t count = context->is_32_bit ? ARRAY_COUNT(by_dwarf_32) : ARRAY_COUNT(by_dwarf_64);
        uint64_t width = context->is_32_bit ? UINT32_MAX : UINT64_MAX;

        for (size_t i = 0; i < count; i++)
                context->registers[i] = values[order[i]] & width;
        context->known = (UINT64_C(1) << count) - 1;
        context->pc = values[IP] & width;
        context->stack_address = values[SP] & width;
}

#elif defined(__aarch64__)

const uint64_t arch_sampled_registers = (UINT64_C(1) << (PERF_REG_ARM64_PC + 1)) - 1;
const uint64_t arch_program_counter = UINT64_C(1) << PERF_REG_ARM64_PC;

void arch_load_registers(struct user_context *context, const uint64_t *values)
{
        /* The kernel's order is DWARF's. A 32-bit program has r0 to r14 in the first places. */
        size_t count = context->is_32_bit ? 15 : PERF_REG_ARM64_SP + 1;

        for (size_t i = 0; i < count; i++)
                context->registers[i] = values[i];
        context->known = (UINT64_C(1) << count) - 1;
        context->pc = values[PERF_REG_ARM64_PC];
        context->stack_address = values[PERF_REG_ARM64_SP];
}

#else
#error "psrun does not know this CPU's registers"
#endif
