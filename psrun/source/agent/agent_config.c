/* What the agent is told to do, and whether it can. */
#include "psrun/source/agent/agent_config.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "psprof/event_open.h"
#include "psprof/file.h"

/* The end of PAPI's signal handler is counted too. With fewer instructions or cycles than this to
 * a sample, the program might never get past it. */
#define HARDWARE_PERIOD_MIN 1000

char *agent_config_find_library(const char *relative, struct error *err)
{
        char *path = file_installed_path(relative);

        if (access(path, R_OK) == 0)
                return path;
        error_errno(err, "cannot read %s", path);
        error_advise(err, "install psprof again, or use --class perf");
        free(path);
        return NULL;
}

static bool check_target(const struct target *target, struct error *err)
{
        if (target->kind != TARGET_COMMAND)
                return error_set(err, "the agent can only be loaded into a command that psrun "
                                      "starts; use --class perf");
        if (access("/proc/self/fd", F_OK) != 0)
                return error_errno(err, "the agent needs /proc");
        return true;
}

static void close_all(descriptor_vec *descriptors)
{
        vec_each(fd, descriptors)
                release_descriptor(fd);
        vec_deinit(descriptors);
}

/* The kernel refuses a group that could never fit the processor's counters. A pinned one that does
 * not fit those free now, as beside the NMI watchdog, reads as empty. */
static bool join_group(descriptor_vec *group, const struct event_part *part)
{
        struct perf_event_attr attributes = event_attributes(part, DOMAIN_USER);
        uint64_t count;

        attributes.pinned = attributes.disabled = group->count == 0;

        int fd = event_open_beside(&attributes, 0, EVENT_ANY, group->count ? group->items[0] : -1,
                                   ERROR_IGNORED);

        *vec_push(group) = fd;

        int leader = group->items[0];
        bool fits = fd >= 0 && ioctl(leader, PERF_EVENT_IOC_ENABLE, 0) == 0 &&
                    read(leader, &count, sizeof(count)) == sizeof(count);

        ioctl(leader, PERF_EVENT_IOC_DISABLE, 0);
        return fits;
}

static bool add_counter(struct channel_settings *settings, const struct event_part *part,
                        uint32_t event, uint64_t period)
{
        if (settings->counters.count == CHANNEL_EVENTS_MAX)
                return false;
        for (uint32_t i = 0; i < settings->counters.count; i++)
                if (strcmp(settings->counters.items[i].name, part->papi_name) == 0)
                        return false;
        settings->counter_events[settings->counters.count] = event;
        overflow_event_set(&settings->counters.items[settings->counters.count++], part,
                           (uint32_t)period);
        settings->uses_hardware |= part->type != PERF_TYPE_SOFTWARE;
        return true;
}

static bool check_period(const struct measured_event *measured, struct error *err)
{
        const struct event *event = &measured->event;
        uint64_t least = event->is_frequent ? HARDWARE_PERIOD_MIN : 1;

        if (measured->period >= least && measured->period <= INT_MAX)
                return true;
        return error_set(err,
                         "PAPI samples %s at thresholds from %" PRIu64 " to %d, not %" PRIu64
                         "; use --class perf",
                         event->name, least, INT_MAX, measured->period);
}

static bool order_counters(struct channel_settings *settings, const struct measurement *measurement,
                           struct error *err)
{
        GUARD(close_all) descriptor_vec group = {0};

        if (measurement->domain != DOMAIN_USER)
                return error_set(err, "PAPI's signals would interrupt the program's system calls "
                                      "in that domain; use --class perf");
        for (uint32_t i = 0; i < measurement->events.count; i++) {
                const struct measured_event *measured = &measurement->events.items[i];
                const struct event *event = &measured->event;
                bool alone = measurement->events.count == 1 && event->part_count == 1;

                if (!check_period(measured, err))
                        return false;
                for (size_t j = 0; j < event->part_count; j++)
                        if (!add_counter(settings, &event->parts[j], i, measured->period) ||
                            (!alone && !join_group(&group, &event->parts[j])))
                                return error_set(err,
                                                 "PAPI cannot sample %s and the events before it "
                                                 "at once; name fewer, or use --class perf",
                                                 event->name);
        }
        AUTO_FREE char *module = agent_config_find_library(PAPI_MODULE_FILE, err);

        if (module)
                snprintf(settings->papi_module, sizeof(settings->papi_module), "%s", module);
        return module;
}

/* In class PAPI, the timer is for threads that PAPI fails. */
static void order_timer(struct channel_settings *settings, const struct measurement *measurement)
{
        for (uint32_t i = 0; i < measurement->events.count && !settings->timer_period_ns; i++) {
                const struct measured_event *measured = &measurement->events.items[i];

                if (measured->event.kind == EVENT_CPU_CLOCK) {
                        settings->timer_event = i;
                        settings->timer_period_ns = measured->period;
                }
        }
        settings->timer_counts_system_time = measurement->domain != DOMAIN_USER;
}

bool agent_config_make(struct channel_settings *settings, enum sampling_class class,
                       const struct measurement *measurement, const struct target *target,
                       struct error *err)
{
        memset(settings, 0, sizeof(*settings));
        settings->slot_count = CHANNEL_SLOTS_MAX;
        settings->ring_bytes =
                measurement->stacks ? CHANNEL_RING_BYTES_WITH_STACKS : CHANNEL_RING_BYTES;
        settings->stacks = measurement->stacks;
        settings->loader = preload_own_loader();
        settings->heap_interval = measurement->heap_interval;
        settings->first_heap_interval = measurement->first_heap_interval;
        if (!check_target(target, err))
                return false;
        if (class == CLASS_PERF)
                return true;
        order_timer(settings, measurement);
        if (class == CLASS_PAPI)
                return order_counters(settings, measurement, err);
        if (measurement->events.count != 1 || !settings->timer_period_ns)
                return error_set(err,
                                 "class itimer samples one clock of CPU time and nothing else");
        return true;
}
