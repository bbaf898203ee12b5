/* Two functions with the same code, and an alias of a third. */
volatile long sink;

static __attribute__((noinline)) void idle(long count)
{
        while (count-- > 0)
                sink += count * 7;
}

static __attribute__((noinline)) void working(long count)
{
        while (count-- > 0)
                sink += count * 7;
}

__attribute__((noinline)) void single(long count)
{
        sink = count;
}

void other_name(long count) __attribute__((weak, alias("single")));

int main(int argc, char **argv)
{
        if (!argv[0])
                idle(argc);
        working(argc + 1);
        single(argc);
        return 0;
}
