/* Any bytes as a jitdump file: reading ends, and whatever address it names lies in its function. */
#include "psrun/space/jit_dump.h"

#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
        GUARD(jit_map_deinit) struct jit_map map = {0};
        struct jit_dump dump = {0};

        /* The file grows once. */
        for (size_t end = size / 2, turn = 0; turn < 2; end = size, turn++)
                while (dump.offset < end &&
                       jit_dump_feed(&dump, &map, (const char *)data + dump.offset,
                                     end - dump.offset))
                        ;
        for (size_t i = 0; i + sizeof(uint64_t) <= size; i++) {
                struct code_name name;
                uint64_t address;

                memcpy(&address, data + i, sizeof(address));
                if (jit_map_find(&map, address, &address, &name) &&
                    (!name.name[0] || address - name.start >= name.size || address > INT64_MAX))
                        abort();
        }
        return 0;
}
