/* Starting the sampling of the heap. */
#include "psrun/agent/dynamic.h"
#include "psrun/agent/heap.h"
#include "psrun/agent/heap/allocator.h"
#include "psrun/agent/heap/operators.h"
#include "psrun/agent/heap/tracker.h"

void heap_prepare(void)
{
        static bool is_prepared;

        if (is_prepared)
                return;
        is_prepared = true;
        allocator_locate();
        operators_start();
}

void heap_start(void)
{
        tracker_start();
        if (dynamic_find(dynamic_program(), "malloc"))
                tracker_tell(HEAP_BYPASSED, NULL, 0);
}

void heap_restart_in_child(void)
{
        tracker_restart_in_child();
}
