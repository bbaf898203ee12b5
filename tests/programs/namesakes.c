/* A library with a local function named twin. With -DFIRST it is another library with the same. */

static __attribute__((noinline)) long twin(long value)
{
#ifdef FIRST
        return value * value + 1;
#else
        return value * value - value;
#endif
}

long call_twin(long value);

long call_twin(long value)
{
        return twin(value) + 1;
}
