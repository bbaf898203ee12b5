/* The counters of all the measurement's events on one thread, or on one CPU. */
#include "psrun/source/count/counters.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "psrun/source/perf/ring.h"

/* Where a generic event's config names the kind of core. */
#define CORE_KIND_SHIFT 32

static struct perf_event_attr attributes_for(const struct event_part *part, enum domain domain,
                                             struct counters_request request)
{
        struct perf_event_attr attr = event_attributes(part, domain);

        attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
        attr.disabled = 1;
        attr.enable_on_exec = request.start_at_exec;
        attr.inherit = request.reach != REACH_SELF;
        attr.inherit_stat = request.report_ends;
#ifdef PERF_ATTR_SIZE_VER7
        attr.inherit_thread = request.reach == REACH_THREADS;
#endif
        if (request.report_ends)
                ring_adapt(&attr);
        return attr;
}

static bool can_reach_threads_only(void)
{
#ifdef PERF_ATTR_SIZE_VER7
        struct perf_event_attr attr = event_dummy_attributes();
        struct error ignored;

        attr.inherit = attr.inherit_thread = 1;

        AUTO_CLOSE int fd = event_open(&attr, 0, EVENT_ANY, &ignored);

        return fd >= 0 || ignored.code != EINVAL;
#else
        return false;
#endif
}

static void add_counter(counter_vec *counters, int fd, int cpu, size_t part)
{
        bool secondary = false;

        for (size_t i = 0; i < counters->count && !secondary; i++)
                secondary = counters->items[i].part == part;
        *vec_push(counters) = (struct counter){fd, cpu, part, secondary};
}

/* A generic event on a thread would otherwise count on one kind of core only. */
static bool open_on_each_kind(counter_vec *counters, struct perf_event_attr attr, int32_t tid,
                              size_t part)
{
        uint32_t kinds[CORE_KINDS_MAX];
        size_t kind_count = event_core_kinds(kinds);
        uint64_t config = attr.config;
        bool any = false;

        for (size_t i = 0; i < kind_count; i++) {
                attr.config = config | (uint64_t)kinds[i] << CORE_KIND_SHIFT;

                int fd = event_open(&attr, tid, EVENT_ANY, ERROR_IGNORED);

                if (fd >= 0)
                        add_counter(counters, fd, EVENT_ANY, part);
                any |= fd >= 0;
        }
        return any;
}

static bool is_difference(const struct event *event)
{
        for (size_t i = 0; i < event->part_count; i++)
                if (event->parts[i].factor < 0)
                        return true;
        return false;
}

static bool open_event(counter_vec *counters, const struct event *event, enum domain domain,
                       struct counters_request request, size_t first_part, struct error *err)
{
        int leader = -1;

        for (size_t i = 0; i < event->part_count; i++) {
                struct perf_event_attr attr = attributes_for(&event->parts[i], domain, request);

                if (request.cpu == EVENT_ANY && event_type_is_generic_hardware(attr.type) &&
                    open_on_each_kind(counters, attr, request.tid, first_part + i))
                        continue;

                int fd = event_open_beside(&attr, request.tid, request.cpu, leader, err);

                if (fd < 0 && leader >= 0)
                        fd = event_open(&attr, request.tid, request.cpu, err);
                /* The CPU is offline, or is a kind of core that lacks the event. */
                if (fd < 0 && request.cpu != EVENT_ANY &&
                    (err->code == ENODEV || err->code == ENOENT))
                        continue;
                if (fd < 0)
                        return false;
                add_counter(counters, fd, request.cpu, first_part + i);
                /* The terms of a difference must be counted at the same times, if they fit. */
                if (leader < 0 && is_difference(event))
                        leader = fd;
        }
        return true;
}

bool counters_open(counter_vec *counters, const struct measurement *measurement,
                   struct counters_request request, struct error *err)
{
        size_t part = 0;

        if (request.reach == REACH_THREADS && !can_reach_threads_only())
                return error_set(err, "counting a process without its children needs Linux 5.13; "
                                      "use --pid");
        vec_each(measured, &measurement->events) {
                if (!open_event(counters, &measured->event, measurement->domain, request, part,
                                err)) {
                        counters_close(counters);
                        return false;
                }
                part += measured->event.part_count;
        }
        return true;
}

void counters_close(counter_vec *counters)
{
        vec_each(counter, counters)
                close(counter->fd);
        vec_deinit(counters);
}

void counters_set_enabled(const counter_vec *counters, bool enabled)
{
        vec_each(counter, counters)
                ioctl(counter->fd, enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

void counter_add_reading(const struct counter *counter, struct reading reading,
                         struct reading *readings)
{
        /* A thread's counters for one part take turns within the same enabled time. */
        if (counter->secondary)
                reading.enabled_ns = 0;
        readings_add(&readings[counter->part], &reading, 1);
}

void counters_read(const counter_vec *counters, struct reading *readings)
{
        vec_each(counter, counters) {
                struct reading reading;

                if (read(counter->fd, &reading, sizeof(reading)) == sizeof(reading))
                        counter_add_reading(counter, reading, readings);
        }
}
