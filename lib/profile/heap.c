/* The heap's events, and their sampling error. */
#include "psprof/heap.h"

#include <math.h>
#include <string.h>

#define HEAP_EVENT(event_name, text, event_unit)                                                   \
        {                                                                                          \
                .name = (event_name), .description = (text), .domain = "user",                     \
                .unit = (event_unit), .skid = SKID_NONE                                            \
        }

const struct sampled_event heap_events[HEAP_EVENT_COUNT] = {
        HEAP_EVENT("allocated", "Bytes allocated", UNIT_BYTES),
        HEAP_EVENT("allocations", "Calls that allocated", UNIT_EVENTS),
        HEAP_EVENT("peak", "Bytes live when the heap was largest", UNIT_BYTES),
        HEAP_EVENT("leaked", "Bytes never freed", UNIT_BYTES),
};

enum heap_event heap_event_of(const struct sampled_event *event)
{
        enum heap_event kind = 0;

        while (kind < HEAP_EVENT_COUNT && (event->unit != heap_events[kind].unit ||
                                           strcmp(event->name, heap_events[kind].name) != 0))
                kind++;
        return kind;
}

uint32_t heap_event_index(const struct profile *profile, enum heap_event kind)
{
        vec_each(event, &profile->events)
                if (heap_event_of(event) == kind)
                        return (uint32_t)(event - profile->events.items);
        return NO_INDEX;
}

/* One more period allows for the blocks of which none happened to be sampled. In a range of time,
 * the few samples that kept their times stand for the others. */
double heap_variance(const struct sampled_event *event, struct weight part)
{
        double period = (double)event->max_period;
        double bound = period * fmin((double)part.amount, (double)part.samples * period);
        double sampled = event->max_period > 1 ? fmin(bound, event->variance) + period * period : 0;

        if (event->thinning <= 1 || !part.samples)
                return sampled;
        return sampled + pow((double)part.amount, 2) * event->thinning / (double)part.samples;
}

double heap_error(const struct sampled_event *event, struct weight part)
{
        return 1.96 * sqrt(heap_variance(event, part));
}
