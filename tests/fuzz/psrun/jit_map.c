/* Any bytes as a perf-PID.map, in two pieces: whatever address it names lies in its function. */
#include <stdlib.h>
#include <string.h>

#include "psrun/space/jit_map.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
        GUARD(jit_map_deinit) struct jit_map map = {0};

        jit_map_feed(&map, (const char *)data, size / 2);
        jit_map_feed(&map, (const char *)data + size / 2, size - size / 2);
        for (size_t i = 0; i < size; i++) {
                AUTO_FREE char *word =
                        strndup((const char *)data + i, size - i < 16 ? size - i : 16);
                uint64_t run_address = strtoull(word, NULL, 16);
                struct code_name name;
                uint64_t address;

                if (jit_map_find(&map, run_address, &address, &name) &&
                    (!name.name[0] || address - name.start >= name.size || address > INT64_MAX))
                        abort();
        }
        return 0;
}
