/* The allocator that the agent stands in front of: glibc's, or one such as jemalloc. */
#ifndef PSRUN_AGENT_HEAP_ALLOCATOR_H
#define PSRUN_AGENT_HEAP_ALLOCATOR_H

#include <malloc.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

#define ALLOCATOR_FUNCTIONS(X)                                                                     \
        X(free)                                                                                    \
        X(malloc)                                                                                  \
        X(calloc)                                                                                  \
        X(realloc)                                                                                 \
        X(posix_memalign)                                                                          \
        X(aligned_alloc) X(memalign) X(valloc) X(pvalloc) X(mmap) X(munmap) X(mremap)

struct allocator {
#define DECLARE(name) __typeof__(name) *(name);
        ALLOCATOR_FUNCTIONS(DECLARE)
#undef DECLARE
};

/* free can be called at any time, and the others after allocator_find. */
extern __attribute__((visibility("hidden"))) struct allocator allocator;

/* The program allocates before any constructor runs, so this is safe then. */
void allocator_find(void);
/* Learns where the allocator's code lies. Call it once, while there is one thread. */
void allocator_locate(void);
bool allocator_holds(const void *code);

#endif
