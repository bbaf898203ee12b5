/* Allocation that ends the command when memory runs out. */
#include "psprof/alloc.h"

#include <errno.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int alloc_failure_status = 1;
void (*alloc_failure_handler)(void);

void *alloc_check(void *memory)
{
        if (memory)
                return memory;
        if (alloc_failure_handler)
                alloc_failure_handler();
        fprintf(stderr, "%s: out of memory; raise the limit (ulimit -v), or use less input\n",
                program_invocation_short_name);
        _exit(alloc_failure_status);
}

void *alloc_zeroed(size_t count, size_t size)
{
        return alloc_check(calloc(count ? count : 1, size ? size : 1));
}

void *alloc_resize(void *memory, size_t count, size_t size)
{
        return alloc_check(reallocarray(memory, count ? count : 1, size ? size : 1));
}

char *alloc_string(const char *string)
{
        return alloc_check(strdup(string));
}

char *alloc_printf(const char *format, ...)
{
        va_list arguments;
        char *string;

        va_start(arguments, format);
        if (vasprintf(&string, format, arguments) < 0)
                string = NULL;
        va_end(arguments);
        return alloc_check(string);
}

void alloc_expect_much(void)
{
        enum { RESERVE_BYTES = 30 << 20 };
        size_t page_bytes = (size_t)getpagesize();

        mallopt(M_MMAP_THRESHOLD, RESERVE_BYTES + (1 << 20));
        mallopt(M_TRIM_THRESHOLD, 2 * RESERVE_BYTES);
        /* The advice stays with these addresses when they are freed and handed out again. */
        AUTO_FREE void *reserve = aligned_alloc(page_bytes, RESERVE_BYTES);

        if (reserve)
                madvise(reserve, RESERVE_BYTES, MADV_HUGEPAGE);
}

void release_memory(void *pointer_to_pointer)
{
        void *memory;

        memcpy(&memory, pointer_to_pointer, sizeof(memory));
        free(memory);
}

void release_descriptor(int *fd)
{
        int saved_errno = errno;

        if (*fd >= 0)
                close(*fd);
        *fd = -1;
        errno = saved_errno;
}
