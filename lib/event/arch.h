/* What the kernel's generic events mean on this kind of CPU. */
#ifndef LIB_EVENT_ARCH_H
#define LIB_EVENT_ARCH_H

#include <stdbool.h>

/* Arm's cache-references is L1D_CACHE. Intel's is of the last level, and AMD's of level 2. */
#if defined(__aarch64__)
static const bool arch_counts_level_1_references = true;
#else
static const bool arch_counts_level_1_references = false;
#endif

#endif
