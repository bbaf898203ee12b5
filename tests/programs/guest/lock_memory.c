/* Locks all its memory, as real-time programs do, and works. */
#include <sys/mman.h>

#include "work.h"

WORKER(work)

int main(void)
{
        CHECK(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
        work(60);
        return 0;
}
