/* One loop, for reports that show code. A line of it would be markup in a careless page. */
static volatile long sink;

__attribute__((noinline)) static void accumulate(long count)
{
        for (long i = 0; i < count; i++)
                sink += i; /* hot: </script><img src=x> */
}

int main(int argc, char **argv)
{
        (void)argv;
        accumulate(argc);
        return 0; /* cold */
}
