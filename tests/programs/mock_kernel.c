/* Preloaded into psrun, and not into its command: the kernel seems to have the trait that
 * MOCK_KERNEL names.
 *   no-schedstat   It keeps no account of waiting for a CPU.
 *   no-lost-count  It is older than Linux 6.0, and refuses PERF_FORMAT_LOST.
 *   guest          All user time in /proc/PID/stat was a virtual machine's guest's.
 *   mute           Three of four overflows give no sample, and nothing says so.
 *   one-counter    Hardware events take turns at one counter. This goes with mock_counters.c. */
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FORMAT_LOST (1U << 4)
#define DESCRIPTORS_MAX 65536

static bool is_counter[DESCRIPTORS_MAX];
static uint64_t hardware_events; /* a bit for each generic one that is open on the command */

__attribute__((constructor)) static void spare_the_command(void)
{
        unsetenv("LD_PRELOAD");
}

static bool has_trait(const char *trait)
{
        const char *chosen = getenv("MOCK_KERNEL");

        return chosen && strcmp(chosen, trait) == 0;
}

static bool is_in_proc(const char *path, const char *name)
{
        return strncmp(path, "/proc/", strlen("/proc/")) == 0 &&
               strcmp(strrchr(path, '/') + 1, name) == 0;
}

/* Fields 14 and 16, the user times of the process and its children, are repeated as 43 and 44. */
static int open_with_guest_time(const char *path)
{
        int real = openat(AT_FDCWD, path, O_RDONLY);
        char text[1024] = "";
        const char *fields[64] = {0};

        if (real < 0)
                return -1;

        char *rest = read(real, text, sizeof(text) - 1) > 0 ? strrchr(text, ')') : NULL;
        int copy = memfd_create("stat", MFD_CLOEXEC);

        close(real);
        strsep(&rest, " ");
        dprintf(copy, "%s", text);
        for (int i = 3; rest && i <= 44; i++) {
                fields[i] = strsep(&rest, " ");
                dprintf(copy, " %s", fields[i == 43 ? 14 : i == 44 ? 16 : i]);
        }
        lseek(copy, 0, SEEK_SET);
        return copy;
}

int open(const char *file, int oflag, ...)
{
        va_list list;

        va_start(list, oflag);

        int mode = va_arg(list, int);

        va_end(list);
        if (has_trait("no-schedstat") && is_in_proc(file, "schedstat")) {
                errno = ENOENT;
                return -1;
        }
        if (has_trait("guest") && is_in_proc(file, "stat"))
                return open_with_guest_time(file);
        return openat(AT_FDCWD, file, oflag, mode);
}

static long open_event(long (*real)(long, ...), struct perf_event_attr attr, const long *values)
{
        bool is_hardware = attr.type == PERF_TYPE_HARDWARE && (int)values[1] > 0;

        if (has_trait("no-lost-count") && attr.read_format & FORMAT_LOST) {
                errno = EINVAL;
                return -1;
        }
        if (has_trait("mute"))
                attr.sample_period *= 4;
        if (is_hardware)
                hardware_events |= UINT64_C(1) << attr.config % 64;

        long fd = real(SYS_perf_event_open, &attr, values[1], values[2], values[3], values[4]);

        if (fd >= 0 && fd < DESCRIPTORS_MAX)
                is_counter[fd] = is_hardware;
        return fd;
}

long syscall(long sysno, ...)
{
        long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
        long values[6];
        va_list list;

        va_start(list, sysno);
        for (int i = 0; i < 6; i++)
                values[i] = va_arg(list, long);
        va_end(list);
        if (sysno == SYS_perf_event_open && values[0])
                /* NOLINTNEXTLINE(performance-no-int-to-ptr): the call's first argument */
                return open_event(real, *(struct perf_event_attr *)values[0], values);
        return real(sysno, values[0], values[1], values[2], values[3], values[4], values[5]);
}

/* A counter reads as its value, the time enabled and the time running. */
ssize_t read(int fd, void *buf, size_t nbytes)
{
        ssize_t size = ((ssize_t(*)(int, void *, size_t))dlsym(RTLD_NEXT, "read"))(fd, buf, nbytes);
        uint64_t *reading = buf;

        if (size >= (ssize_t)(3 * sizeof(*reading)) && fd < DESCRIPTORS_MAX && is_counter[fd] &&
            has_trait("one-counter")) {
                reading[0] /= (unsigned)__builtin_popcountll(hardware_events);
                reading[2] /= (unsigned)__builtin_popcountll(hardware_events);
        }
        return size;
}

int close(int fd)
{
        if (fd >= 0 && fd < DESCRIPTORS_MAX)
                is_counter[fd] = false;
        return ((int (*)(int))dlsym(RTLD_NEXT, "close"))(fd);
}
