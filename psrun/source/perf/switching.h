/* A thread that is being created while inherited events are enabled or disabled can take the old
 * state and miss the change, as would all that it starts. So a switch is repeated for a while. */
#ifndef PSRUN_SOURCE_PERF_SWITCHING_H
#define PSRUN_SOURCE_PERF_SWITCHING_H

#include "psprof/clock.h"

struct switching {
        uint64_t until_ns; /* or 0 */
};

static inline void switching_begin(struct switching *switching)
{
        switching->until_ns = clock_now_ns() + NS_PER_SECOND / 2;
}

/* Ask at every drain. */
static inline bool switching_needs_repeat(struct switching *switching)
{
        bool needed = switching->until_ns != 0;

        if (clock_now_ns() > switching->until_ns)
                switching->until_ns = 0;
        return needed;
}

#endif
