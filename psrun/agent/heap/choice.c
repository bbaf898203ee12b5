/* Choosing the allocations to sample. Floating point would set flags that the program may test. */
#include "psrun/agent/heap/choice.h"

#include "psprof/clock.h"
#include "psprof/random.h"

THREAD_LOCAL uint64_t choice_countdown;
static THREAD_LOCAL uint64_t beyond_countdown; /* the rest of the gap */
static THREAD_LOCAL uint64_t gap_mean;         /* 0 before the first gap */
static THREAD_LOCAL uint64_t random_state;

/* Von Neumann's method: a uniform number begins a falling run of odd length with the chance
 * exp(-number). It is then the fraction, and the failed attempts are the whole part. */
static uint64_t draw_gap(uint64_t mean)
{
        for (uint64_t whole = 0;; whole++) {
                uint64_t first = random_next(&random_state);
                bool is_odd = true;

                for (uint64_t last = first, next; (next = random_next(&random_state)) < last;
                     last = next)
                        is_odd = !is_odd;
                if (is_odd)
                        return whole * mean + (uint64_t)((unsigned __int128)first * mean >> 64);
        }
}

static void set_gap(uint64_t gap)
{
        choice_countdown = gap < gap_mean ? gap : gap_mean;
        beyond_countdown = gap - choice_countdown;
}

uint64_t choice_takes(size_t size, uint64_t wanted)
{
        uint64_t charge = size + HEAP_BLOCK_CHARGE;

        if (!gap_mean) {
                random_state = clock_now_ns();
                random_state = random_next(&random_state) ^ (uintptr_t)&random_state;
                set_gap(draw_gap(gap_mean = wanted));
        }
        uint64_t interval = gap_mean;
        uint64_t gap = choice_countdown + beyond_countdown;

        if (charge < interval && gap >= charge) {
                set_gap(gap - charge);
                return 0;
        }
        set_gap(draw_gap(gap_mean = wanted));
        return interval;
}

void choice_start_afresh(void)
{
        choice_countdown = gap_mean = 0;
}
