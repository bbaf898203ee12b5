/* What counters read, and the counts of events that follow from it. */
#include "psrun/source/count/reading.h"

#include <math.h>
#include <sys/param.h>

#include "psprof/event_open.h"

size_t reading_count(const struct measurement *measurement)
{
        size_t count = 0;

        vec_each(measured, &measurement->events)
                count += measured->event.part_count;
        return count;
}

void readings_add(struct reading *sum, const struct reading *added, size_t count)
{
        for (size_t i = 0; i < count; i++) {
                sum[i].value += added[i].value;
                sum[i].enabled_ns += added[i].enabled_ns;
                sum[i].running_ns += added[i].running_ns;
        }
}

void readings_subtract(struct reading *rest, const struct reading *taken, size_t count)
{
        for (size_t i = 0; i < count; i++) {
                rest[i].value -= MIN(rest[i].value, taken[i].value);
                rest[i].enabled_ns -= MIN(rest[i].enabled_ns, taken[i].enabled_ns);
                rest[i].running_ns -= MIN(rest[i].running_ns, taken[i].running_ns);
        }
}

struct count_record reading_estimate(const struct event *event, const struct reading *parts)
{
        long double sum = 0; /* holds any 64-bit count exactly */
        double least_share = 1;

        for (size_t i = 0; i < event->part_count; i++) {
                const struct reading *part = &parts[i];
                /* A thread that never ran has missed nothing: its 0 is a true one. Nor has a
                 * software event, whatever the small errors in the kernel's times. */
                bool took_turns = part->running_ns < part->enabled_ns &&
                                  event_type_is_hardware(event->parts[i].type);
                long double share =
                        took_turns ? (long double)part->running_ns / part->enabled_ns : 1;

                if (share == 0)
                        return (struct count_record){0};
                sum += event->parts[i].factor * (part->value / share);
                least_share = MIN(least_share, (double)share);
        }
        /* A difference of estimates can be negative, and readers take counts as signed. */
        return (struct count_record){.value = (uint64_t)roundl(MIN(MAX(sum, 0), INT64_MAX)),
                                     .share = least_share};
}

void readings_record(const struct reading *readings, const struct measurement *measurement,
                     int32_t pid, int32_t tid, struct sink *sink)
{
        for (uint32_t i = 0; i < measurement->events.count; i++) {
                const struct event *event = &measurement->events.items[i].event;
                struct record record = {RECORD_COUNT, pid, tid,
                                        .count = reading_estimate(event, readings)};

                record.count.event = i;
                sink_add(sink, &record);
                readings += event->part_count;
        }
}
