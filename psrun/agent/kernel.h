/* System calls made directly. The C library's versions are points at which a thread can be
 * cancelled, and a program may replace them with code that is unsafe in a signal handler. */
#ifndef PSRUN_AGENT_KERNEL_H
#define PSRUN_AGENT_KERNEL_H

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "psrun/agent/arch_syscall.h"

#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
/* Also to be named in the export list. */
#define EXPORTED __attribute__((visibility("default")))
/* Defines what callers of the C library's function get. The C name differs, since the library's
 * headers may declare the function otherwise, or make it inline. */
#define INTERPOSE(type, name, parameters)                                                          \
        EXPORTED type interposed_##name parameters __asm__(#name);                                 \
        EXPORTED type interposed_##name parameters

#define ERRNO_MAX 4095

/* As syscall(2): a number and up to six arguments, and -1 with errno on failure. */
#define kernel_call(...) KERNEL_CALL(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define KERNEL_CALL(number, a, b, c, d, e, f, ...)                                                 \
        kernel_result(arch_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e),  \
                                   (long)(f)))

static inline long kernel_result(long result)
{
        if (result >= 0 || result < -ERRNO_MAX)
                return result;
        errno = (int)-result;
        return -1;
}

static inline int kernel_open(const char *path, int flags)
{
        return (int)kernel_call(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC | O_NOCTTY);
}

static inline ssize_t kernel_read(int fd, void *bytes, size_t size)
{
        return kernel_call(SYS_read, fd, bytes, size);
}

static inline void kernel_close(int fd)
{
        kernel_call(SYS_close, fd);
}

/* NULL on failure. */
static inline void *kernel_map(void *address, size_t size, long access, long flags, long fd,
                               uint64_t offset)
{
        long result = kernel_call(SYS_mmap, address, size, access, flags, fd, offset);

        return result == -1 ? NULL : (void *)result;
}

static inline void kernel_unmap(void *address, size_t size)
{
        kernel_call(SYS_munmap, address, size);
}

/* Sleeps while *word is value, for at most limit unless that is NULL. */
static inline void kernel_wait(_Atomic uint32_t *word, uint32_t value, const struct timespec *limit)
{
        kernel_call(SYS_futex, word, FUTEX_WAIT, value, limit);
}

static inline void kernel_wake(_Atomic uint32_t *word)
{
        kernel_call(SYS_futex, word, FUTEX_WAKE, 1);
}

/* A lock that a signal handler may take, provided that its holders have all signals blocked. */
enum { LOCK_FREE, LOCK_HELD, LOCK_WANTED };

static inline void kernel_lock(_Atomic uint32_t *lock)
{
        if (atomic_compare_exchange_strong(lock, &(uint32_t){LOCK_FREE}, LOCK_HELD))
                return;
        while (atomic_exchange(lock, LOCK_WANTED) != LOCK_FREE)
                kernel_wait(lock, LOCK_WANTED, NULL);
}

static inline void kernel_unlock(_Atomic uint32_t *lock)
{
        if (atomic_exchange(lock, LOCK_FREE) == LOCK_WANTED)
                kernel_wake(lock);
}

#endif
