/* Readings of the clocks. */
#ifndef PSPROF_CLOCK_H
#define PSPROF_CLOCK_H

#include <sys/time.h>
#include <time.h>

#include "psprof/number.h"

/* 0 if the clock is gone, as that of an ended thread is. Safe in a signal handler. */
static inline uint64_t clock_read_ns(clockid_t clock)
{
        struct timespec now;

        if (clock_gettime(clock, &now) != 0)
                return 0;
        return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static inline uint64_t clock_now_ns(void)
{
        return clock_read_ns(CLOCK_MONOTONIC);
}

/* One moment by two clocks. */
struct instant {
        uint64_t monotonic_ns;
        uint64_t epoch_ns;
};

static inline struct instant instant_now(void)
{
        return (struct instant){clock_now_ns(), clock_read_ns(CLOCK_REALTIME)};
}

static inline uint64_t timeval_ns(struct timeval time)
{
        return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_usec * 1000;
}

#endif
