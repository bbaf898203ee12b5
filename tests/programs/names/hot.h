/* Functions in a header: one with code of its own, and two that are always inlined. */
#ifndef HOT_H
#define HOT_H

extern volatile long sink;

static __attribute__((noinline)) void in_header(long count)
{
        for (long i = 0; i < count; i++)
                sink += i; /* in header */
}

static inline __attribute__((always_inline)) void innermost(long value)
{
        sink = sink * value; /* innermost */
}

static inline __attribute__((always_inline)) void middle(long value)
{
        innermost(value + sink);
        sink = value;
}

#endif
