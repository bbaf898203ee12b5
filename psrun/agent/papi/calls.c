/* The C library's functions as PAPI sees them: handles stand for events, and no signal's action
 * changes. They are defined under other names, as the headers may make the real ones inline. */
#include "psrun/agent/papi/calls.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "psrun/agent/papi/counter.h"

#define STANDS_FOR(name, type, parameters)                                                         \
        EXPORTED type own_##name parameters __asm__(#name);                                        \
        EXPORTED type own_##name parameters

void (*papi_signal_handler)(int number, siginfo_t *info, void *context);

STANDS_FOR(sigaction, int, (int number, const struct sigaction *action, struct sigaction *before))
{
        (void)number;
        if (action && (action->sa_flags & SA_SIGINFO))
                papi_signal_handler = action->sa_sigaction;
        if (before)
                *before = (struct sigaction){0};
        return 0;
}

/* PAPI must stay silent, whatever the program's own copy is told. */
STANDS_FOR(getenv, char *, (const char *name))
{
        return strcmp(name, "PAPI_VERBOSE") != 0 ? secure_getenv(name) : NULL;
}

STANDS_FOR(putenv, int, (char *setting))
{
        (void)setting;
        return 0;
}

STANDS_FOR(syscall, long, (long number, ...))
{
        static __typeof__(syscall) *library_syscall;
        long words[6];
        va_list rest;

        va_start(rest, number);
        for (size_t i = 0; i < 6; i++)
                words[i] = va_arg(rest, long);
        va_end(rest);
        /* counter_open comes by here too. Its own events are known by their address. */
        if (number == SYS_perf_event_open && own_counters &&
            (uintptr_t)words[0] - (uintptr_t)own_counters >= sizeof(*own_counters))
                return counter_open((const void *)words[0]);
        if (!library_syscall)
                library_syscall = dlsym(RTLD_NEXT, "syscall");
        return library_syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

STANDS_FOR(ioctl, int, (int fd, unsigned long request, ...))
{
        struct counter *counter = counter_of_handle(fd);
        va_list rest;

        va_start(rest, request);
        long argument = va_arg(rest, long);

        va_end(rest);
        /* The first to run an event that samples is counters_arm. */
        if (counter && counter->attributes.sample_period && request == PERF_EVENT_IOC_ENABLE)
                return 0;
        long result = syscall(SYS_ioctl, counter ? counter->fd : fd, request, argument);

        if (!counter)
                return (int)result;
        own_counters->lost_descriptor |= result < 0;
        return 0;
}

/* PAPI would have its events send its own signal. */
STANDS_FOR(fcntl, int, (int fd, int command, ...))
{
        va_list rest;

        va_start(rest, command);
        long argument = va_arg(rest, long);

        va_end(rest);
        return counter_of_handle(fd) ? 0 : (int)syscall(SYS_fcntl, fd, command, argument);
}
EXPORTED int own_fcntl64(int fd, int command, ...) __asm__("fcntl64")
        __attribute__((alias("fcntl")));

STANDS_FOR(read, ssize_t, (int fd, void *bytes, size_t size))
{
        const struct counter *counter = counter_of_handle(fd);

        if (!counter || counter->fd >= 0)
                return kernel_read(counter ? counter->fd : fd, bytes, size);
        /* Counts that nobody wants, of a set that has stopped: their number, and zeroes. */
        uint64_t *words = __builtin_memset(bytes, 0, size);

        for (size_t i = 0; i < CHANNEL_EVENTS_MAX; i++)
                words[0] += own_counters->items[i].in_use;
        return (ssize_t)((words[0] + 1) * sizeof(*words));
}

/* What read can become in a fortified build of PAPI. */
STANDS_FOR(__read_chk, ssize_t, (int fd, void *bytes, size_t size, size_t room))
{
        return own_read(fd, bytes, size < room ? size : room);
}

STANDS_FOR(close, int, (int fd))
{
        struct counter *counter = counter_of_handle(fd);

        if (!counter)
                return (int)syscall(SYS_close, fd);
        counter_close(counter);
        return 0;
}

STANDS_FOR(mmap, void *, (void *address, size_t size, int access, int flags, int fd, off_t offset))
{
        struct counter *counter = counter_of_handle(fd);
        void *memory = counter ? counter_map_ring(counter, size)
                               : kernel_map(address, size, access, flags, fd, (uint64_t)offset);

        return memory ? memory : MAP_FAILED;
}
EXPORTED void *own_mmap64(void *address, size_t size, int access, int flags, int fd,
                          off_t offset) __asm__("mmap64") __attribute__((alias("mmap")));
