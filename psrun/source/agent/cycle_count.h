/* Counting the cycles of all the program's threads, to show those that the agent never saw.
 *
 * With the CPU clock, the kernel's CPU time serves for that. Cycles cannot be compared with it,
 * since the clock rate varies. */
#ifndef PSRUN_SOURCE_AGENT_CYCLE_COUNT_H
#define PSRUN_SOURCE_AGENT_CYCLE_COUNT_H

#include "psrun/source/source.h"

struct cycle_count {
        int fd; /* -1 if cycles are not sampled, or cannot be counted too */
        uint32_t event;
        uint64_t earlier; /* those of the intervals that are closed */
};

/* child has yet to exec the command. */
void cycle_count_start(struct cycle_count *count, const struct measurement *measurement,
                       int32_t child, bool enabled);
void cycle_count_deinit(struct cycle_count *count);
void cycle_count_set_enabled(const struct cycle_count *count, bool enabled);
/* Gives the sink this interval's count. It interrupts the program's CPUs, so do it rarely. */
void cycle_count_report(const struct cycle_count *count, struct sink *sink);
void cycle_count_reset(struct cycle_count *count);

#endif
