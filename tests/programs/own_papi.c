/* Counts its own CPU time with PAPI, where PAPI can, around some work. */
#include <papi.h>
#include <stdio.h>

#include "burn.h"

__attribute__((noinline)) static void work(void)
{
        BURN(60);
}

int main(void)
{
        int set = PAPI_NULL;
        long long ns = 0;
        int counting = PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT &&
                       PAPI_create_eventset(&set) == PAPI_OK &&
                       PAPI_add_named_event(set, "perf::TASK-CLOCK") == PAPI_OK &&
                       PAPI_start(set) == PAPI_OK;

        work();
        puts(counting && PAPI_stop(set, &ns) == PAPI_OK && ns > 30000000 ? "counted" : "no count");
        return 0;
}
