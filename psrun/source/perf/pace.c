/* When to have the kernel copy only short stacks. */
#include "psrun/source/perf/pace.h"

#include <sys/param.h>

#include "psprof/number.h"

/* Less of a ring than this says little of how fast it fills. */
#define TELLING_SHARE 0.2
/* About what psrun waits for each thread that is ahead of it on its CPU. */
#define TURN_NS (2 * NS_PER_MS)
#define FEW_THREADS 16
#define RECENT_READINGS 0xf
#define HOLD_MIN_NS (250 * NS_PER_MS)
#define HOLD_MAX_NS (60 * NS_PER_SECOND)

/* Whether a ring would overflow while psrun waits its turn. Only the measured threads count, since
 * the scheduler may keep others apart, in another session or container. */
static bool is_crowded(const struct pace *pace, size_t threads)
{
        size_t most = pace->cpu_count * MAX(pace->ring_lasts_ns / TURN_NS, FEW_THREADS);

        return threads > most && pace->count_runnable() > most;
}

bool pace_update(struct pace *pace, struct pace_reading reading)
{
        uint64_t gap_ns = reading.time_ns - pace->read_ns;

        pace->read_ns = reading.time_ns;
        pace->overflows = (pace->overflows << 1 | (reading.fullest_share >= 1)) & RECENT_READINGS;
        if (pace->wants_short) {
                pace->wants_short = pace->overflows || reading.time_ns < pace->short_until_ns ||
                                    is_crowded(pace, reading.threads);
                return !pace->wants_short;
        }
        if (reading.fullest_share < TELLING_SHARE)
                return false;
        /* A ring that has overflowed was full for an unknown time. */
        pace->ring_lasts_ns = reading.fullest_share < 1
                                      ? (uint64_t)((double)gap_ns / reading.fullest_share)
                                      : MIN(pace->ring_lasts_ns, gap_ns);
        /* One overflow may be a stall that is over. */
        if (__builtin_popcount(pace->overflows) < 2 && !is_crowded(pace, reading.threads))
                return false;
        pace->hold_ns = MIN(MAX(2 * pace->hold_ns, HOLD_MIN_NS), HOLD_MAX_NS);
        pace->short_until_ns = reading.time_ns + pace->hold_ns;
        pace->wants_short = true;
        return true;
}
