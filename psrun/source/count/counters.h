/* The counters of all the measurement's events on one thread, or on one CPU. */
#ifndef PSRUN_SOURCE_COUNT_COUNTERS_H
#define PSRUN_SOURCE_COUNT_COUNTERS_H

#include "psrun/source/count/reading.h"

enum counters_reach {
        REACH_SELF,        /* the thread alone */
        REACH_THREADS,     /* and the threads that it starts; needs Linux 5.13 */
        REACH_DESCENDANTS, /* and the processes too */
};

struct counters_request {
        int32_t tid; /* of any process that the user may trace; or EVENT_ANY, with a cpu */
        int cpu;     /* or EVENT_ANY */
        enum counters_reach reach;
        bool start_at_exec;
        bool report_ends; /* with a cpu: each thread reached writes its own reading as it ends */
};

struct counter {
        int fd;
        int cpu;
        size_t part;    /* an index into an array of readings */
        bool secondary; /* an earlier one has this part on another CPU or kind of core */
};

/* All zeroes is closed. The descriptors stay readable after the thread has ended. */
typedef VEC(struct counter) counter_vec;

/* They start stopped. Calls for one thread on several CPUs may add to the same counters. After a
 * failure none is open; err->code is ESRCH if the thread has ended. */
bool counters_open(counter_vec *counters, const struct measurement *measurement,
                   struct counters_request request, struct error *err);
void counters_close(counter_vec *counters);

void counters_set_enabled(const counter_vec *counters, bool enabled);
/* Adds what they have counted since they were opened to reading_count(measurement) readings. */
void counters_read(const counter_vec *counters, struct reading *readings);
/* Adds one counter's reading to its place among those. */
void counter_add_reading(const struct counter *counter, struct reading reading,
                         struct reading *readings);

#endif
