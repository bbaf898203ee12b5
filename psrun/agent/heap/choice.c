/* Choosing the allocations to sample. Floating point would set flags that the program may test. */
#include "psrun/agent/heap/choice.h"

#include "psprof/clock.h"
#include "psprof/random.h"

THREAD_LOCAL uint64_t choice_countdown;
static THREAD_LOCAL uint64_t beyond_countdown; /* the rest of the gap */
static THREAD_LOCAL uint64_t random_state;     /* 0 before the first gap */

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

bool choice_takes(size_t size, uint64_t interval)
{
        uint64_t charge = size + HEAP_BLOCK_CHARGE;
        uint64_t gap = choice_countdown + beyond_countdown;

        if (charge >= interval)
                return true;
        if (!random_state) {
                random_state = clock_now_ns();
                random_state = random_next(&random_state) ^ (uintptr_t)&random_state;
                gap = draw_gap(interval);
        }
        bool is_taken = gap < charge;

        gap = is_taken ? draw_gap(interval) : gap - charge;
        choice_countdown = gap < interval ? gap : interval;
        beyond_countdown = gap - choice_countdown;
        return is_taken;
}

void choice_start_afresh(void)
{
        choice_countdown = beyond_countdown = random_state = 0;
}
