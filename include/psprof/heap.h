/* The heap's four events, which psrun --heap estimates from a sample of the blocks. */
#ifndef PSPROF_HEAP_H
#define PSPROF_HEAP_H

#include "psprof/profile.h"

enum heap_event {
        HEAP_EVENT_ALLOCATED,
        HEAP_EVENT_ALLOCATIONS,
        HEAP_EVENT_PEAK,
        HEAP_EVENT_LEAKED,
        HEAP_EVENT_COUNT
};

#define HEAP_CLASS "heap"
/* The value of LABEL_LIFETIME for a block that was freed within HEAP_SHORT_LIFE_MS. */
#define HEAP_SHORT_LIFE "short"
#define HEAP_SHORT_LIFE_MS 10

extern const struct sampled_event heap_events[HEAP_EVENT_COUNT];

/* HEAP_EVENT_COUNT for any other event. */
enum heap_event heap_event_of(const struct sampled_event *event);

/* Among the profile's events, or NO_INDEX. */
uint32_t heap_event_index(const struct profile *profile, enum heap_event kind);

static inline bool event_is_heap(const struct sampled_event *event)
{
        return heap_event_of(event) != HEAP_EVENT_COUNT;
}

/* An upper bound on the variance of the estimate for a part of the event, such as a function's. A
 * period is the most that a sample adds to the standard deviation; with 1 the figures are exact. */
double heap_variance(const struct sampled_event *event, struct weight part);
/* Half the width of that estimate's 95% interval. */
double heap_error(const struct sampled_event *event, struct weight part);

#endif
