/* The registers that the kernel puts into a sample on this kind of CPU. */
#ifndef PSRUN_SOURCE_PERF_ARCH_H
#define PSRUN_SOURCE_PERF_ARCH_H

#include "psrun/stream/record.h"

/* For sample_regs_user: those that unwinding needs. */
extern const uint64_t arch_sampled_registers;
extern const uint64_t arch_program_counter;

/* Sets the context's pc, registers and stack_address from a sample's values, which are in the
 * order of that mask's bits. is_32_bit must be set already. */
void arch_load_registers(struct user_context *context, const uint64_t *values);

#endif
