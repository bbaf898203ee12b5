/* Section 7.3.5 of DWARF 5 gives the layout: a header, a hash table of the units' IDs, the row of
 * each, a row that names the columns, the rows of offsets, and the rows of sizes. */
#include "psprocess/symbols/package_index.h"

#include <string.h>

#define COLUMNS_MAX 64

struct index_header {
        uint32_t version; /* in DWARF 5, 16 bits and then padding */
        uint32_t columns;
        uint32_t units;
        uint32_t slots;
};

static uint32_t word_at(const unsigned char *words, uint64_t number)
{
        uint32_t word;

        memcpy(&word, words + number * sizeof(word), sizeof(word));
        return word;
}

/* From 1; 0 if the unit is not there. */
static uint32_t find_row(const unsigned char *ids, uint64_t slots, uint64_t unit_id)
{
        uint64_t slot = unit_id & (slots - 1);

        for (uint64_t tries = 0; tries < slots; tries++) {
                uint32_t row = word_at(ids + slots * sizeof(unit_id), slot);

                if (row == 0 ||
                    memcmp(ids + slot * sizeof(unit_id), &unit_id, sizeof(unit_id)) == 0)
                        return row;
                slot = (slot + (unit_id >> 32 | 1)) & (slots - 1);
        }
        return 0;
}

bool package_index_find(const unsigned char *index, size_t size, uint64_t unit_id,
                        struct unit_part parts[UNIT_SECTION_COUNT])
{
        /* DW_SECT_*, which older elfutils lack. In version 2, the last stands for macros. */
        static const uint32_t columns[UNIT_SECTION_COUNT] = {1, 3, 6, 8};
        struct index_header header;

        if (size < sizeof(header))
                return false;
        memcpy(&header, index, sizeof(header));

        uint64_t rows_at = sizeof(header) + header.slots * (sizeof(unit_id) + sizeof(uint32_t));

        if ((header.version != 2 && header.version != 5 && header.version != 5 << 16) ||
            header.columns > COLUMNS_MAX ||
            rows_at + (2 * (uint64_t)header.units + 1) * header.columns * sizeof(uint32_t) > size)
                return false;

        const unsigned char *rows = index + rows_at;
        uint64_t row = find_row(index + sizeof(header), header.slots, unit_id);

        if (row == 0 || row > header.units)
                return false;
        memset(parts, 0, UNIT_SECTION_COUNT * sizeof(*parts));
        for (uint64_t column = 0; column < header.columns; column++)
                for (int kind = 0; kind < UNIT_SECTION_COUNT; kind++)
                        if (word_at(rows, column) == columns[kind] &&
                            (kind != UNIT_RNGLISTS || header.version != 2))
                                parts[kind] = (struct unit_part){
                                        word_at(rows, row * header.columns + column),
                                        word_at(rows,
                                                (header.units + row) * header.columns + column)};
        return true;
}
