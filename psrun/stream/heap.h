/* What the agent and the recorder both know about the sampling of the heap. */
#ifndef PSRUN_STREAM_HEAP_H
#define PSRUN_STREAM_HEAP_H

#include <stdbool.h>

/* A block counts this much more toward the interval, so that an empty one has a chance too. */
#define HEAP_BLOCK_CHARGE 16

/* A block or a mapping is told of after it begins, and before it ends. */
enum heap_change {
        HEAP_ALLOCATED, /* a sampled block */
        HEAP_MAPPED,    /* anonymous memory, in place of whatever was there */
        HEAP_REMAPPED,  /* what the thread has just unmapped, if anything, is here now */
        HEAP_FREED,
        HEAP_UNMAPPED,
        HEAP_NOT_FREED, /* the thread's last call failed, as realloc does without memory */
        HEAP_NOT_UNMAPPED,
        HEAP_BYPASSED, /* the executable has a malloc of its own */
        HEAP_REPLACED, /* by exec. psrun infers this and the next. */
        HEAP_ENDED,
};

static inline bool heap_change_has_stack(enum heap_change change)
{
        return change <= HEAP_REMAPPED;
}

#endif
