/* Counting the cycles of all the program's threads. */
#include "psrun/source/agent/cycle_count.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "psprof/event_open.h"

void cycle_count_start(struct cycle_count *count, const struct measurement *measurement,
                       int32_t child, bool enabled)
{
        *count = (struct cycle_count){-1, measurement_find(measurement, EVENT_CYCLES)};
        if (count->event == measurement->events.count ||
            measurement_find(measurement, EVENT_CPU_CLOCK) < measurement->events.count)
                return;
        /* PAPI's events are pinned, so this one gets a counter only if one is left over. */
        struct perf_event_attr attr = event_attributes(
                &measurement->events.items[count->event].event.parts[0], measurement->domain);

        attr.inherit = attr.disabled = 1;
        attr.enable_on_exec = enabled;
        count->fd = event_open(&attr, child, EVENT_ANY, ERROR_IGNORED);
}

void cycle_count_deinit(struct cycle_count *count)
{
        release_descriptor(&count->fd);
}

void cycle_count_set_enabled(const struct cycle_count *count, bool enabled)
{
        if (count->fd >= 0)
                ioctl(count->fd, enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

/* Not scaled up for time without a counter: too low a count blames nobody. */
static uint64_t read_total(const struct cycle_count *count)
{
        uint64_t value;

        return count->fd >= 0 && read(count->fd, &value, sizeof(value)) == sizeof(value)
                       ? value
                       : count->earlier;
}

void cycle_count_report(const struct cycle_count *count, struct sink *sink)
{
        if (count->fd >= 0)
                sink_add(sink, &(struct record){RECORD_COUNT,
                                                .count = {count->event,
                                                          read_total(count) - count->earlier, 1}});
}

void cycle_count_reset(struct cycle_count *count)
{
        count->earlier = read_total(count);
}
