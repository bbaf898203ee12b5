/* One x86 CPU's answers to the CPUID instruction, and the TLBs that they describe. */
#ifndef LIB_MACHINE_ARCH_CPUID_H
#define LIB_MACHINE_ARCH_CPUID_H

#include "psprof/machine.h"

struct cpuid_leaf {
        uint32_t leaf;
        uint32_t subleaf;
        uint32_t eax;
        uint32_t ebx;
        uint32_t ecx;
        uint32_t edx;
};

typedef VEC(struct cpuid_leaf) cpuid_answers;

#define CPUID_ANY_CPU (-1)

/* Asks a CPU of this machine, or looks it up in root/cpuid.txt, the output of `cpuid -r`.
 * There are no answers if that CPU is out of reach. */
void cpuid_collect(const char *root, int cpu, cpuid_answers *answers);
/* All zeroes for a leaf that the CPU lacks. */
struct cpuid_leaf cpuid_find(const cpuid_answers *answers, uint32_t leaf, uint32_t subleaf);

/* Appends the CPU's TLBs, marked as those of cpus. */
void cpuid_add_tlbs(const cpuid_answers *answers, const char *cpus, struct machine *machine);

#endif
