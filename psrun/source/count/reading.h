/* What counters read, and the counts of events that follow from it. */
#ifndef PSRUN_SOURCE_COUNT_READING_H
#define PSRUN_SOURCE_COUNT_READING_H

#include "psrun/source/source.h"

/* In the kernel's order. An array of them has one for each part of each event, in order. */
struct reading {
        uint64_t value;
        uint64_t enabled_ns;
        uint64_t running_ns; /* with a counter */
};

/* The length of such an array. */
size_t reading_count(const struct measurement *measurement);
void readings_add(struct reading *sum, const struct reading *added, size_t count);
/* Stops at 0. */
void readings_subtract(struct reading *rest, const struct reading *taken, size_t count);

/* The value and share of an event, from the readings of its parts. */
struct count_record reading_estimate(const struct event *event, const struct reading *parts);
/* Sets a thread's count of every event; with pid and tid 0, the total's. */
void readings_record(const struct reading *readings, const struct measurement *measurement,
                     int32_t pid, int32_t tid, struct sink *sink);

#endif
