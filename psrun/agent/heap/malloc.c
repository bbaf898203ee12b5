/* Standing in front of malloc and its relatives. Blocks and their sizes stay the allocator's own.
 */
#include "psrun/agent/heap/allocator.h"
#include "psrun/agent/heap/tracker.h"

/* The rare path is a function of its own, so that the usual one needs no frame. A thread's first
 * allocation takes the rare one. */
#define ALLOCATE(name, size, parameters, arguments)                                                \
        static __attribute__((noinline)) void *consider_##name parameters                          \
        {                                                                                          \
                allocator_find();                                                                  \
                return tracker_consider(allocator.name arguments, size);                           \
        }                                                                                          \
        INTERPOSE(void *, name, parameters)                                                        \
        {                                                                                          \
                return choice_passes_over(size) ? allocator.name arguments                         \
                                                : consider_##name arguments;                       \
        }

ALLOCATE(malloc, size, (size_t size), (size))
ALLOCATE(calloc, (count * size), (size_t count, size_t size), (count, size))
ALLOCATE(aligned_alloc, size, (size_t alignment, size_t size), (alignment, size))
ALLOCATE(memalign, size, (size_t alignment, size_t size), (alignment, size))
ALLOCATE(valloc, size, (size_t size), (size))
ALLOCATE(pvalloc, size, (size_t size), (size))

INTERPOSE(int, posix_memalign, (void **block, size_t alignment, size_t size))
{
        if (choice_passes_over(size))
                return allocator.posix_memalign(block, alignment, size);
        allocator_find();
        int code = allocator.posix_memalign(block, alignment, size);

        if (code == 0)
                tracker_consider(*block, size);
        return code;
}

/* It counts as a free and an allocation. */
static __attribute__((noinline)) void *consider_realloc(void *old, size_t size)
{
        bool was_sampled = tracker_release(old);

        allocator_find();
        void *block = allocator.realloc(old, size);

        if (was_sampled && !block && size)
                tracker_tell(HEAP_NOT_FREED, old, 0);
        return tracker_consider(block, size);
}

INTERPOSE(void *, realloc, (void *old, size_t size))
{
        return !blocks_might_hold(old) && choice_passes_over(size) ? allocator.realloc(old, size)
                                                                   : consider_realloc(old, size);
}

INTERPOSE(void *, reallocarray, (void *old, size_t count, size_t size))
{
        if (!__builtin_mul_overflow(count, size, &size))
                return interposed_realloc(old, size);
        errno = ENOMEM;
        return NULL;
}

static __attribute__((noinline)) void release_and_free(void *block)
{
        tracker_release(block);
        allocator.free(block);
}

INTERPOSE(void, free, (void *block))
{
        if (blocks_might_hold(block))
                release_and_free(block);
        else
                allocator.free(block);
}

/* C23's sizes are only hints. */
INTERPOSE(void, free_sized, (void *block))
{
        interposed_free(block);
}

INTERPOSE(void, free_aligned_sized, (void *block))
{
        interposed_free(block);
}
