/* Opening events in the kernel, and explaining its refusals. */
#include "psprof/event_open.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/event/apart.h"
#include "psprof/file.h"

#define PMU_FOLDER "/sys/bus/event_source/devices"

bool event_part_is_kernel_only(const struct event_part *part)
{
        return part->type == PERF_TYPE_TRACEPOINT ||
               (part->type == PERF_TYPE_SOFTWARE &&
                (part->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                 part->config == PERF_COUNT_SW_CPU_MIGRATIONS));
}

bool event_type_is_hardware(uint32_t type)
{
        return type != PERF_TYPE_SOFTWARE && type != PERF_TYPE_TRACEPOINT;
}

bool event_type_is_generic_hardware(uint32_t type)
{
        return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE;
}

struct perf_event_attr event_attributes(const struct event_part *part, enum domain domain)
{
        if (event_part_is_kernel_only(part))
                domain = DOMAIN_ALL;
        return (struct perf_event_attr){.size = sizeof(struct perf_event_attr),
                                        .type = part->type,
                                        .config = part->config,
                                        .config1 = part->config1,
                                        .config2 = part->config2,
                                        .exclude_user = domain == DOMAIN_KERNEL,
                                        .exclude_kernel = domain == DOMAIN_USER,
                                        .exclude_hv = domain != DOMAIN_ALL,
                                        /* Its addresses would pass for those of our kernel. */
                                        .exclude_guest = event_type_is_hardware(part->type)};
}

struct perf_event_attr event_dummy_attributes(void)
{
        const struct event_part dummy = {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY};

        return event_attributes(&dummy, DOMAIN_USER);
}

static long read_number(const char *path, long otherwise)
{
        AUTO_VEC text_buffer text = {0};

        return file_read(path, 64, &text, ERROR_IGNORED) ? strtol(text_string(&text), NULL, 10)
                                                         : otherwise;
}

size_t event_core_kinds(uint32_t types[CORE_KINDS_MAX])
{
        size_t count = 0;
        glob_t found;

        /* Only the counters of cores have this file; those of a whole package have "cpumask". */
        if (glob(PMU_FOLDER "/*/cpus", 0, NULL, &found) != 0)
                return 0;
        for (size_t i = 0; i < found.gl_pathc && count < CORE_KINDS_MAX; i++) {
                const char *cpus = found.gl_pathv[i];
                AUTO_FREE char *path =
                        alloc_printf("%.*s/type", (int)(strrchr(cpus, '/') - cpus), cpus);

                types[count++] = (uint32_t)read_number(path, 0);
        }
        globfree(&found);
        return count > 1 ? count : 0;
}

static int call_kernel(const struct perf_event_attr *attr, int32_t tid, int cpu, int leader_fd)
{
        struct perf_event_attr copy = *attr; /* the kernel may write its own size into it */

        return (int)syscall(SYS_perf_event_open, &copy, tid, cpu, leader_fd, PERF_FLAG_FD_CLOEXEC);
}

static bool opens(struct perf_event_attr attr)
{
        AUTO_CLOSE int fd = call_kernel(&attr, 0, EVENT_ANY, -1);

        return fd >= 0;
}

/* The kernel checks the flags before anything else, so any other answer is a filter's. */
static void try_bad_flags(void *filtered)
{
        *(bool *)filtered =
                syscall(SYS_perf_event_open, NULL, 0, -1, -1, ULONG_MAX) < 0 && errno != EINVAL;
}

/* Found out in a child, since a filter may answer by killing the caller, as systemd's do. */
static bool seccomp_forbids(void)
{
        static bool known, filtered;
        struct error err;

        if (!known && prctl(PR_GET_SECCOMP) > 0 &&
            !run_apart(try_bad_flags, &filtered, sizeof(filtered), &err))
                filtered = err.code == EINTR;
        known = true;
        return filtered;
}

static void explain_denial(const struct perf_event_attr *attr, int32_t tid, struct error *err)
{
        long level = read_number("/proc/sys/kernel/perf_event_paranoid", -1);
        long needed = tid == EVENT_ANY ? 0 : attr->exclude_kernel ? 2 : 1;
        const char *purpose = needed == 0   ? "measuring the whole machine"
                              : needed == 1 ? "measuring in the kernel"
                                            : "using perf events";

        if (tid > 0 && opens(*attr))
                error_set(err,
                          "it belongs to another user or has changed its privileges, so measuring "
                          "it needs root, or CAP_PERFMON and CAP_SYS_PTRACE");
        else if (level > needed)
                error_set(err,
                          "kernel.perf_event_paranoid is %ld, and %s needs %ld or less "
                          "(sysctl kernel.perf_event_paranoid=%ld), or CAP_PERFMON",
                          level, purpose, needed, needed);
        else
                error_set(err,
                          "the kernel denies %s although kernel.perf_event_paranoid allows it, "
                          "which points to a security module such as SELinux",
                          purpose);
}

static void explain_absence(const struct perf_event_attr *attr, int code, struct error *err)
{
        const struct event_part cycles = {.type = PERF_TYPE_HARDWARE,
                                          .config = PERF_COUNT_HW_CPU_CYCLES};
        struct perf_event_attr counting = *attr;

        counting.sample_period = 0;
        counting.precise_ip = 0;
        if (!event_type_is_hardware(attr->type))
                error_set(err, "the kernel does not support it: %s", strerror(code));
        else if (!opens(event_attributes(&cycles, DOMAIN_USER)))
                error_set(err, "this machine has no hardware counters, as is usual in a virtual "
                               "machine");
        else if (code == EOPNOTSUPP && attr->sample_period && opens(counting))
                error_set(err, "this CPU can count it, but cannot interrupt to take a sample");
        else
                error_set(err, "this CPU or its kernel lacks the event (%s)", strerror(code));
}

static void explain(const struct perf_event_attr *attr, int32_t tid, int code, struct error *err)
{
        switch (code) {
        case EACCES:
        case EPERM:
                explain_denial(attr, tid, err);
                break;
        case ENOENT:
        case ENODEV:
        case EOPNOTSUPP:
        case EINVAL:
                explain_absence(attr, code, err);
                break;
        case ENOSYS:
                error_set(err, "this kernel has no perf events");
                break;
        case EBUSY:
                error_set(err, "another tool holds the counters for itself");
                break;
        case EMFILE:
                error_set(err, "perf events need more open files than ulimit -n allows");
                break;
        default:
                error_set(err, "perf_event_open: %s", strerror(code));
        }
        err->code = code;
}

int event_open_beside(const struct perf_event_attr *attr, int32_t tid, int cpu, int leader_fd,
                      struct error *err)
{
        if (seccomp_forbids()) {
                error_set(err, "a seccomp filter forbids perf_event_open, as in most containers "
                               "(Docker allows it with --cap-add PERFMON)");
                err->code = EPERM;
                return -1;
        }

        int fd = call_kernel(attr, tid, cpu, leader_fd);

        if (fd < 0)
                explain(attr, tid, errno, err);
        return fd;
}

int event_open(const struct perf_event_attr *attr, int32_t tid, int cpu, struct error *err)
{
        return event_open_beside(attr, tid, cpu, -1, err);
}
