/* Random numbers that need no library, for choosing samples. */
#ifndef PSPROF_RANDOM_H
#define PSPROF_RANDOM_H

#include <stdint.h>

/* SplitMix64. Any state will do. */
static inline uint64_t random_next(uint64_t *state)
{
        uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);

        bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
        bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
        return bits ^ bits >> 31;
}

/* In [0, 1). */
static inline double random_fraction(uint64_t *state)
{
        return (double)(random_next(state) >> 11) * 0x1p-53;
}

#endif
