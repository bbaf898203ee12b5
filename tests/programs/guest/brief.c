/* Works for a moment, and says so. */
#include "work.h"

WORKER(work)

int main(void)
{
        work(30);
        puts("done");
        return 0;
}
