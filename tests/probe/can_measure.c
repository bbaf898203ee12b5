/* can_measure CLASS DOMAIN [EVENT...]: whether this user can sample the events here, in class papi,
 * perf or machine, which is perf on all of CPU 0. If not, it says why and ends with 1.
 *
 * This decides which tests skip, so it shares no code with psprof. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <papi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PERIOD 1000000000

static const struct known_event {
        const char *name;
        const char *papi_name;
        unsigned type;
        unsigned config;
} known[] = {
        {"cpu-clock", "perf::TASK-CLOCK", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
        {"page-faults", "perf::PAGE-FAULTS", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
        {"cycles", "perf::CYCLES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
        {"instructions", "perf::INSTRUCTIONS", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
};

static _Noreturn void refuse(const char *what, const char *cause)
{
        printf("%s: %s\n", what, cause);
        exit(1);
}

static const struct known_event *find(const char *name)
{
        for (size_t i = 0; i < sizeof(known) / sizeof(known[0]); i++)
                if (strcmp(name, known[i].name) == 0)
                        return &known[i];
        fprintf(stderr, "can_measure does not know %s\n", name);
        exit(2);
}

static void try_kernel(const struct known_event *event, bool in_kernel, bool whole_machine)
{
        struct perf_event_attr attr = {.size = sizeof(attr),
                                       .type = event->type,
                                       .config = event->config,
                                       .sample_period = PERIOD,
                                       .exclude_kernel = !in_kernel,
                                       .exclude_hv = 1,
                                       .disabled = whole_machine};
        int fd = (int)syscall(SYS_perf_event_open, &attr, whole_machine ? -1 : 0,
                              whole_machine ? 0 : -1, -1, 0);
        long long count = 0;

        if (fd < 0)
                refuse(event->name, errno == ENOENT ? "no such counter here" : strerror(errno));
        for (int i = 0; i < 1000 && !count; i++)
                if (read(fd, &count, sizeof(count)) < 0)
                        refuse(event->name, strerror(errno));
        if (event->type == PERF_TYPE_HARDWARE && !count)
                refuse(event->name, "its counter stands still");
        close(fd);
}

static void ignore_overflow(int set, void *address, long long vector, void *context)
{
        (void)set;
        (void)address;
        (void)vector;
        (void)context;
}

static void try_papi(const struct known_event *event)
{
        int status = PAPI_library_init(PAPI_VER_CURRENT);
        int set = PAPI_NULL;
        int code;

        if (status != PAPI_VER_CURRENT)
                refuse("PAPI does not start", PAPI_strerror(status));
        if (PAPI_get_component_info(0)->disabled)
                refuse("PAPI does not work on this CPU",
                       PAPI_get_component_info(0)->disabled_reason);
        if (dlopen("libpthread.so.0", RTLD_NOW | RTLD_NOLOAD) && !__GLIBC_PREREQ(2, 34))
                refuse("PAPI is linked with libpthread", "this glibc cannot load that twice");
        if ((status = PAPI_event_name_to_code((char *)event->papi_name, &code)) ||
            (status = PAPI_create_eventset(&set)) || (status = PAPI_add_event(set, code)) ||
            (status = PAPI_overflow(set, code, PERIOD, 0, ignore_overflow)) ||
            (status = PAPI_start(set)))
                refuse("PAPI cannot sample", PAPI_strerror(status));
        PAPI_stop(set, NULL);
}

int main(int argc, char **argv)
{
        if (argc < 3)
                return 2;
        for (int i = 3; i == 3 || i < argc; i++) {
                const struct known_event *event = find(i < argc ? argv[i] : "cpu-clock");

                try_kernel(event, strcmp(argv[2], "user") != 0, strcmp(argv[1], "machine") == 0);
                if (strcmp(argv[1], "papi") == 0)
                        try_papi(event);
        }
        return 0;
}
