/* Any bytes as Go's table, asked about the addresses around its first function. */
#include "psprof/go_table.h"

#include <string.h>

#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
        struct go_table table;
        struct go_place place;

        if (!go_table_init(&table, data, size))
                return 0;
        for (uint64_t offset = 0; offset < 256; offset += 5)
                if (go_table_find(&table, table.text_start + offset, &place) &&
                    strlen(place.function) + strlen(place.file ?: "") > 2 * size)
                        abort();
        go_table_find(&table, go_table_span(&table), &place);
        return 0;
}
