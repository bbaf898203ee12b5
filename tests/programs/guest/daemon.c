/* Ends at once, and leaves a child that works for 30 ms and then waits for its input to end. */
#include <unistd.h>

#include "work.h"

WORKER(serve)

int main(void)
{
        CHECK(daemon(1, 1) == 0);
        serve(30);
        return getchar() != EOF;
}
