/* The library's functions, which work on the calling thread's region. */
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/pshwpc/failure.h"
#include "lib/pshwpc/process.h"
#include "psprof/clock.h"

struct thread_region {
        unsigned generation; /* of the process when it was opened; 0 if it is closed */
        bool running;
        struct switches switches;
        struct region_times times;       /* of the spells that are over */
        struct region_times spell_start; /* readings of the clocks */
};

static __thread struct thread_region own;
static pthread_key_t ending_key;

static struct region_times read_clocks(void)
{
        struct rusage usage = {0};

        /* Reading this clock brings the figures of getrusage up to date. */
        clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        getrusage(RUSAGE_THREAD, &usage);
        return (struct region_times){clock_now_ns(), timeval_ns(usage.ru_utime),
                                     timeval_ns(usage.ru_stime)};
}

static bool flip_switches(unsigned long request)
{
        bool done = true;

        for (size_t i = 0; i < own.switches.count; i++)
                done &= ioctl(own.switches.events[i].fd, request, 0) == 0;
        return done;
}

static int set_running(bool running)
{
        bool done;

        if (own.running == running)
                return PS_SUCCESS;
        own.running = running;
        if (running) {
                own.spell_start = read_clocks();
                done = flip_switches(PERF_EVENT_IOC_ENABLE);
        } else {
                done = flip_switches(PERF_EVENT_IOC_DISABLE);
                struct region_times now = read_clocks();

                own.times.wall_ns += now.wall_ns - own.spell_start.wall_ns;
                own.times.user_ns += now.user_ns - own.spell_start.user_ns;
                own.times.system_ns += now.system_ns - own.spell_start.system_ns;
        }
        return done ? PS_SUCCESS
                    : fail(PS_ERROR_SYSTEM, "the program has closed the descriptors of the events");
}

static void drop_region(void)
{
        for (size_t i = 0; i < own.switches.count; i++)
                descriptor_close(&own.switches.events[i]);
        own = (struct thread_region){0};
}

/* Drops a region that a shutdown or a fork has made void. */
static bool has_region(void)
{
        if (own.generation && own.generation != process_generation())
                drop_region();
        return own.generation;
}

static int ask(enum region_operation operation, const char *name, const struct region_reply **reply)
{
        struct region_request request = {operation, (int32_t)syscall(SYS_gettid), own.times};
        const struct region_reply *unwanted;

        if (strlen(name) >= sizeof(request.name))
                return fail(PS_ERROR_ARGUMENT, "the name is too long");
        memcpy(request.name, name, strlen(name));
        return process_ask(&request, reply ? reply : &unwanted,
                           operation == REGION_OPEN ? &own.switches : NULL);
}

static void end_thread(void *unused)
{
        (void)unused;
        process_lock();
        if (has_region() && process_mode() == MODE_COLLECTED)
                ask(REGION_CLOSE, "", NULL);
        else if (own.running)
                process_vote(-1);
        drop_region();
        process_unlock();
}

__attribute__((constructor)) static void watch_threads(void)
{
        pthread_key_create(&ending_key, end_thread);
}

static int open_region(void)
{
        int code = process_mode() == MODE_COLLECTED ? ask(REGION_OPEN, "", NULL) : PS_SUCCESS;

        if (code != PS_SUCCESS) {
                drop_region();
                return code;
        }
        own.generation = process_generation();
        pthread_setspecific(ending_key, &own);
        return PS_SUCCESS;
}

static int change_state(bool running)
{
        /* Once the region is open, this is quick and takes no lock. */
        if (has_region() && process_mode() == MODE_COLLECTED)
                return set_running(running);
        process_lock();
        int code = process_set_up();
        enum mode mode = process_mode();

        if (code == PS_SUCCESS && mode != MODE_OFF && running && !has_region())
                code = open_region();
        if (mode == MODE_UNDER_PSRUN) {
                process_vote(running - own.running);
                own.running = running;
        }
        process_unlock();
        return mode == MODE_COLLECTED && own.generation ? set_running(running) : code;
}

int ps_hwpc_start(void)
{
        return change_state(true);
}

int ps_hwpc_suspend(void)
{
        return change_state(false);
}

int ps_hwpc_init(void)
{
        process_lock();
        int code = process_set_up();

        process_unlock();
        return code;
}

int ps_hwpc_shutdown(void)
{
        process_lock();
        process_shut_down();
        has_region();
        process_unlock();
        return PS_SUCCESS;
}

static int ask_about_region(enum region_operation operation, const char *name, long long *values)
{
        const struct region_reply *reply = NULL;
        int code = process_set_up();

        if (code != PS_SUCCESS || process_mode() == MODE_OFF)
                return code;
        if (process_mode() == MODE_UNDER_PSRUN && operation == REGION_STOP && has_region()) {
                process_vote(-own.running);
                own.running = false;
        }
        if (process_mode() == MODE_UNDER_PSRUN)
                return values ? fail(PS_ERROR_UNDER_PSRUN, "psrun has this process's counts")
                              : PS_SUCCESS;
        if (!has_region())
                return fail(PS_ERROR_NOT_STARTED, "this thread has not called ps_hwpc_start");
        code = ask(operation, name, &reply);
        for (uint32_t i = 0; code == PS_SUCCESS && values && reply && i < reply->count; i++)
                values[i] = reply->values[i];
        if (code == PS_SUCCESS && operation == REGION_RESET)
                own.times = (struct region_times){0};
        if (code == PS_SUCCESS && operation == REGION_STOP)
                drop_region();
        return code;
}

/* The region is suspended meanwhile, so that it doesn't measure the library. */
static int operate(enum region_operation operation, const char *name, long long *values)
{
        bool resumes = has_region() && own.running && process_mode() == MODE_COLLECTED;

        if (resumes)
                set_running(false);
        process_lock();
        int code = ask_about_region(operation, name, values);

        process_unlock();
        if (resumes && operation != REGION_STOP)
                set_running(true);
        return code;
}

int ps_hwpc_reset(void)
{
        return operate(REGION_RESET, "", NULL);
}

int ps_hwpc_stop(const char *prefix)
{
        return operate(REGION_STOP, prefix ? prefix : "", NULL);
}

int ps_hwpc_xml_write(const char *filename)
{
        if (!filename || !*filename)
                return fail(PS_ERROR_ARGUMENT, "the file has no name");
        return operate(REGION_WRITE, filename, NULL);
}

int ps_hwpc_read(long long *values)
{
        return values ? operate(REGION_READ, "", values)
                      : fail(PS_ERROR_ARGUMENT, "the values have nowhere to go");
}

static int split_names(const char *lines, int count, char ***names)
{
        char **list = calloc((size_t)count + 1, sizeof(*list));

        for (int i = 0; list && i < count; i++) {
                size_t length = strcspn(lines, "\n");

                list[i] = strndup(lines, length);
                lines += length + 1;
                if (list[i])
                        continue;
                while (i > 0)
                        free(list[--i]);
                free(list);
                list = NULL;
        }
        *names = list;
        return list ? PS_SUCCESS : fail(PS_ERROR_SYSTEM, "out of memory");
}

/* Without a collector there are no events. names may be NULL. */
static int describe(int *count, char ***names)
{
        const struct region_reply *reply = NULL;

        process_lock();
        int code = process_set_up();

        if (process_mode() == MODE_COLLECTED)
                code = ask(REGION_DESCRIBE, "", &reply);
        *count = code == PS_SUCCESS && reply ? (int)reply->count : 0;
        if (code == PS_SUCCESS && names)
                code = split_names(reply ? reply->text : "", *count, names);
        process_unlock();
        return code;
}

int ps_hwpc_numevents(int *count)
{
        return count ? describe(count, NULL)
                     : fail(PS_ERROR_ARGUMENT, "the count has nowhere to go");
}

int ps_hwpc_eventnames(char ***names)
{
        return names ? describe(&(int){0}, names)
                     : fail(PS_ERROR_ARGUMENT, "the names have nowhere to go");
}
