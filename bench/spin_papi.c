/* Spins under a PAPI overflow handler that only counts its calls. */
#include <papi.h>

#include "bench/spin.h"

static volatile unsigned long calls;

static void on_overflow(int set, void *address, long long overflowed, void *context)
{
        (void)set, (void)address, (void)overflowed, (void)context;
        calls++;
}

int main(void)
{
        int set = PAPI_NULL;
        int event;
        long long count;

        if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
            PAPI_event_name_to_code("perf::TASK-CLOCK", &event) != PAPI_OK ||
            PAPI_create_eventset(&set) != PAPI_OK || PAPI_add_event(set, event) != PAPI_OK ||
            PAPI_overflow(set, event, PERIOD_NS, 0, on_overflow) != PAPI_OK ||
            PAPI_start(set) != PAPI_OK) {
                fputs("spin_papi: PAPI cannot sample the task clock here\n", stderr);
                return 1;
        }
        spin();
        PAPI_stop(set, &count);
        printf("samples %lu\n", calls);
        return 0;
}
