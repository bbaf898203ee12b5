/* Works for 100 ms, and for 300 ms on a thread that the C library knows nothing of. */
#include "bare.h"

WORKER(in_main)
WORKER(in_bare_thread)

static int run(void *unused)
{
        (void)unused;
        in_bare_thread(300);
        return 0;
}

int main(void)
{
        in_main(100);
        run_bare_thread(run);
        return 0;
}
