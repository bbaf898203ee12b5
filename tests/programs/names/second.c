/* Has a static function with the name of one in first.c. */
extern volatile long sink;

static __attribute__((noinline)) long twin(long count)
{
        return sink * count + 3;
}

__attribute__((noinline)) long second(long count)
{
        return twin(count) + twin(count + 1);
}
