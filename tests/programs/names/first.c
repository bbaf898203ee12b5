/* Built in many ways, with second.c, to have each of its addresses named. */
#include <string.h>

#include "hot.h"

volatile long sink;
long second(long count);

__attribute__((noinline)) void exported(long count)
{
        for (long i = 0; i < count; i++)
                middle(i);
}

static __attribute__((noinline)) void hidden(long count)
{
        for (long i = 0; i < count; i++)
                sink ^= i; /* hidden */
}

static __attribute__((noinline)) void twin(long count)
{
        sink -= count;
}

int main(int argc, char **argv)
{
        long count = (long)strlen(argv[argc - 1]);

        in_header(count);
        exported(count);
        hidden(count);
        twin(count);
        return second(count) == 1;
}
