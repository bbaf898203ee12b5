/* Allocation that cannot fail, and guards that release on leaving a scope. */
#ifndef PSPROF_ALLOC_H
#define PSPROF_ALLOC_H

#include <stddef.h>

#include "psprof/error.h"

#define ARRAY_COUNT(array) (sizeof(array) / sizeof((array)[0]))
/* -1, 0 or 1, for comparators. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* The status with which the command ends when memory runs out; 1 unless main sets it. */
extern int alloc_failure_status;
/* If set, it is called first, on the thread that ran out. The command ends if it returns. */
extern void (*alloc_failure_handler)(void);

/* These end the command with a message when memory runs out, so code that runs inside a user's
 * process never calls them. Release the result with free. */
__attribute__((returns_nonnull)) void *alloc_check(void *memory); /* another allocator's result */
__attribute__((returns_nonnull)) void *alloc_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *alloc_resize(void *memory, size_t count, size_t size);
__attribute__((returns_nonnull)) char *alloc_string(const char *string);
__attribute__((returns_nonnull)) PRINTF_LIKE(1) char *alloc_printf(const char *format, ...);

/* Trades a few megabytes for time in this process and its children: the heap grows by huge pages,
 * where the kernel offers them, and freed memory is used again and not faulted in anew. */
void alloc_expect_much(void);

/* GUARD(table_deinit) struct table seen; calls table_deinit(&seen) at the end of the scope. */
#define GUARD(release) __attribute__((cleanup(release)))
#define AUTO_FREE GUARD(release_memory)
#define AUTO_CLOSE GUARD(release_descriptor)
void release_memory(void *pointer_to_pointer);
/* Closes *fd unless it is negative, sets it to -1 and leaves errno alone. */
void release_descriptor(int *fd);

#endif
