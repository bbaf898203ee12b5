/* Walking DWARF's line programs, opcode by opcode. Section 6.2 of DWARF 5 gives their layout. */
#include "psprocess/symbols/line_programs.h"

#include <dwarf.h>
#include <elf.h>
#include <stdbool.h>
#include <string.h>

/* A DW_LNE_set_address, up to its operand. */
#define SET_ADDRESS_BYTES 3

/* Reading past the end gives zeroes. */
struct line_cursor {
        unsigned char *at;
        unsigned char *end;
        bool big_endian;
};

static void skip(struct line_cursor *cursor, uint64_t size)
{
        cursor->at = size < (size_t)(cursor->end - cursor->at) ? cursor->at + size : cursor->end;
}

static uint64_t take(struct line_cursor *cursor, size_t size)
{
        uint64_t value = 0;

        for (size_t i = 0; i < size && cursor->at < cursor->end; i++)
                value |= (uint64_t)*cursor->at++ << 8 * (cursor->big_endian ? size - 1 - i : i);
        return value;
}

static uint64_t take_leb128(struct line_cursor *cursor)
{
        uint64_t value = 0;

        for (uint64_t shift = 0, byte = 0x80; byte & 0x80; shift += 7) {
                byte = take(cursor, 1);
                value |= shift < 64 ? (byte & 0x7f) << shift : 0;
        }
        return value;
}

static void walk_unit(struct line_cursor unit, size_t offset_size, size_t address_size)
{
        const unsigned char set_zero[SET_ADDRESS_BYTES + 8] = {0, 1 + address_size,
                                                               DW_LNE_set_address};
        size_t set_size = SET_ADDRESS_BYTES + address_size;
        uint64_t version = take(&unit, 2);

        /* Few units hold those bytes at all, and looking is far quicker than walking. */
        if (version < 2 || version > 5 ||
            !memmem(unit.at, (size_t)(unit.end - unit.at), set_zero, set_size))
                return;
        skip(&unit, version >= 5 ? 2 : 0);

        uint64_t header_size = take(&unit, offset_size);
        struct line_cursor header = unit;

        skip(&header, version >= 4 ? 5 : 4);

        uint64_t opcode_base = take(&header, 1);

        for (skip(&unit, header_size); unit.at < unit.end;) {
                if ((size_t)(unit.end - unit.at) >= set_size &&
                    !memcmp(unit.at, set_zero, set_size))
                        unit.at[unit.big_endian ? SET_ADDRESS_BYTES : set_size - 1] = 0xf0;

                uint64_t opcode = take(&unit, 1);
                struct line_cursor operand_count = header;

                if (opcode == 0) {
                        skip(&unit, take_leb128(&unit));
                } else if (opcode < opcode_base && opcode == DW_LNS_fixed_advance_pc) {
                        skip(&unit, 2);
                } else if (opcode < opcode_base) {
                        skip(&operand_count, opcode - 1);
                        for (uint64_t left = take(&operand_count, 1); left > 0; left--)
                                take_leb128(&unit);
                }
        }
}

void line_programs_move_discarded(unsigned char *bytes, size_t size, const char *ident)
{
        struct line_cursor section = {bytes, bytes + size, ident[EI_DATA] == ELFDATA2MSB};

        while (section.at < section.end) {
                uint64_t length = take(&section, 4);
                size_t offset_size = length == UINT32_MAX ? 8 : 4;

                if (offset_size == 8)
                        length = take(&section, 8);

                struct line_cursor unit = section;

                skip(&section, length);
                unit.end = section.at;
                walk_unit(unit, offset_size, ident[EI_CLASS] == ELFCLASS64 ? 8 : 4);
        }
}
