/* Any bytes as a perf-PID.map, in two pieces: the ranges stay apart, and each has its name. */
#include <stdlib.h>

#include "psrun/record/naming/jit_map.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
        GUARD(jit_map_deinit) struct jit_map map = {0};
        uint64_t end = 0;

        jit_map_feed(&map, (const char *)data, size / 2);
        jit_map_feed(&map, (const char *)data + size / 2, size - size / 2);
        vec_each(range, &map.ranges) {
                struct code_name name;
                uint64_t address;

                if (range->start < end || range->end <= range->start)
                        abort();
                if (jit_map_find(&map, range->end - 1, &address, &name) &&
                    (!name.name[0] || address - name.start >= name.size || address > INT64_MAX))
                        abort();
                end = range->end;
        }
        return 0;
}
