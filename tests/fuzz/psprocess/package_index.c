/* Any bytes as the index of a DWARF package, asked for each ID that they hold. */
#include "psprocess/symbols/package_index.h"

#include <string.h>

#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
        struct unit_part parts[UNIT_SECTION_COUNT];
        uint64_t id;

        for (size_t at = 0; at + sizeof(id) <= size; at += sizeof(id)) {
                memcpy(&id, data + at, sizeof(id));
                package_index_find(data, size, id, parts);
        }
        return 0;
}
