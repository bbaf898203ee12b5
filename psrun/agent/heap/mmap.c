/* Standing in front of the program's own anonymous mappings. Each costs a system call anyway, so
 * all are told of. glibc's allocator does not come this way, and another's calls are left out. */
#include <stdarg.h>

#include "psrun/agent/heap/allocator.h"
#include "psrun/agent/heap/tracker.h"

static void tell_of_unmapping(const void *address, size_t size)
{
        if (tracker_has_mappings())
                tracker_tell(HEAP_UNMAPPED, address, size);
}

/* PROT_NONE only reserves addresses. */
INTERPOSE(void *, mmap, (void *wanted, size_t size, int access, int flags, int fd, off_t offset))
{
        allocator_find();
        void *start = allocator.mmap(wanted, size, access, flags, fd, offset);

        if (start == MAP_FAILED || allocator_holds(__builtin_return_address(0)))
                return start;
        if ((flags & MAP_ANONYMOUS) && access != PROT_NONE)
                tracker_tell(HEAP_MAPPED, start, size);
        else if (flags & MAP_FIXED)
                tell_of_unmapping(start, size);
        return start;
}

EXPORTED __typeof__(interposed_mmap) interposed_mmap64 __asm__("mmap64")
        __attribute__((alias("mmap")));

INTERPOSE(int, munmap, (void *start, size_t size))
{
        allocator_find();
        if (allocator_holds(__builtin_return_address(0)))
                return allocator.munmap(start, size);
        tell_of_unmapping(start, size);
        int result = allocator.munmap(start, size);

        if (result != 0 && tracker_has_mappings())
                tracker_tell(HEAP_NOT_UNMAPPED, start, size);
        return result;
}

INTERPOSE(void *, mremap, (void *old, size_t old_size, size_t size, int flags, ...))
{
        va_list rest;

        va_start(rest, flags);
        void *wanted = flags & ~MREMAP_MAYMOVE ? va_arg(rest, void *) : NULL;

        va_end(rest);
        allocator_find();
        if (!tracker_has_mappings() || allocator_holds(__builtin_return_address(0)))
                return allocator.mremap(old, old_size, size, flags, wanted);
        tell_of_unmapping(old, old_size);
        void *start = allocator.mremap(old, old_size, size, flags, wanted);

        if (start == MAP_FAILED)
                tracker_tell(HEAP_NOT_UNMAPPED, old, old_size);
        else
                tracker_tell(HEAP_REMAPPED, start, size);
        return start;
}
