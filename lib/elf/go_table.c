/* Reading Go's pclntab: a header, a sorted index of functions, a record for each, and small
 * programs that give a value, such as the line, for each range of a function's addresses. */
#include <string.h>

#include "psprof/go_table.h"

#define FIXED_HEADER_BYTES 8

/* The 32-bit fields that follow a function's address in its record. */
enum go_field { GO_NAME, GO_STACK_PROGRAM = 3, GO_FILE_PROGRAM, GO_LINE_PROGRAM, GO_UNIT = 7 };

/* 0 outside the table. */
static uint64_t number_at(const struct go_table *table, uint64_t offset, unsigned size)
{
        uint64_t value = 0;

        if (offset > table->size || size > table->size - offset)
                return 0;
        for (unsigned i = 0; i < size; i++)
                value = value << 8 | table->bytes[offset + (table->big_endian ? i : size - 1 - i)];
        return value;
}

static const char *string_at(const struct go_table *table, uint64_t offset)
{
        if (offset >= table->size || !table->bytes[offset] ||
            !memchr(table->bytes + offset, 0, table->size - offset))
                return NULL;
        return (const char *)table->bytes + offset;
}

static unsigned index_word_size(const struct go_table *table)
{
        return table->version >= 18 ? 4 : table->word_size;
}

/* The index alternates functions' starts and their records' offsets, and closes with an end. */
static uint64_t index_word(const struct go_table *table, uint64_t number)
{
        return number_at(table, table->index + number * index_word_size(table),
                         index_word_size(table));
}

static uint64_t function_start(const struct go_table *table, uint64_t number)
{
        return table->text_start + index_word(table, 2 * number);
}

static bool read_version(struct go_table *table)
{
        static const struct {
                uint32_t magic;
                unsigned version;
        } versions[] = {{0xfffffffb, 2}, {0xfffffffa, 16}, {0xfffffff0, 18}, {0xfffffff1, 20}};

        table->big_endian = number_at(table, 0, 1) == 0xff;
        for (size_t i = 0; i < ARRAY_COUNT(versions); i++)
                if (number_at(table, 0, 4) == versions[i].magic)
                        table->version = versions[i].version;
        table->quantum = (unsigned)number_at(table, 6, 1);
        table->word_size = (unsigned)number_at(table, 7, 1);
        return table->version && number_at(table, 4, 2) == 0 && table->quantum >= 1 &&
               table->quantum <= 4 && (table->word_size == 4 || table->word_size == 8);
}

static void read_parts(struct go_table *table)
{
        uint64_t *const parts[] = {&table->names, &table->units, &table->files, &table->programs,
                                   &table->index};
        uint64_t at = FIXED_HEADER_BYTES + 2 * table->word_size;

        if (table->version < 16) {
                table->index = FIXED_HEADER_BYTES + table->word_size;
                table->units = number_at(
                        table, table->index + (2 * table->count + 1) * table->word_size, 4);
                return;
        }
        if (table->version >= 18) {
                table->text_start_at = at;
                table->text_start = number_at(table, at, table->word_size);
                at += table->word_size;
        }
        for (size_t i = 0; i < ARRAY_COUNT(parts); i++, at += table->word_size)
                *parts[i] = number_at(table, at, table->word_size);
        table->functions = table->index;
}

bool go_table_init(struct go_table *table, const unsigned char *bytes, size_t size)
{
        *table = (struct go_table){bytes, size};
        if (!read_version(table))
                return false;
        table->count = number_at(table, FIXED_HEADER_BYTES, table->word_size);
        read_parts(table);
        return table->count > 0 && table->index > FIXED_HEADER_BYTES && table->index < size &&
               table->count <= (size - table->index) / index_word_size(table) / 2;
}

uint64_t go_table_span(const struct go_table *table)
{
        return function_start(table, table->count) - function_start(table, 0);
}

static uint32_t take_varint(const struct go_table *table, uint64_t *at)
{
        uint32_t value = 0;

        for (unsigned shift = 0, byte = 0x80; byte & 0x80 && shift < 32; shift += 7) {
                byte = (unsigned)number_at(table, (*at)++, 1);
                value |= (byte & 0x7f) << shift;
        }
        return value;
}

static uint64_t field_of(const struct go_table *table, uint64_t record, enum go_field field)
{
        return number_at(table, record + index_word_size(table) + sizeof(uint32_t) * field, 4);
}

/* Runs a function's program up to an offset in its code, and gives how far it got. So *value is
 * that of the offset only if the result is greater. */
static uint64_t run_program(const struct go_table *table, uint64_t program, uint64_t offset,
                            uint32_t *value)
{
        uint64_t at = table->programs + program;
        uint64_t reached = 0;

        *value = UINT32_MAX;
        for (bool first = true; program && reached <= offset; first = false) {
                uint32_t zigzag = take_varint(table, &at);

                if (zigzag == 0 && !first)
                        break;
                *value += zigzag & 1 ? ~(zigzag >> 1) : zigzag >> 1;
                reached += (uint64_t)take_varint(table, &at) * table->quantum;
        }
        return reached;
}

static void find_source(const struct go_table *table, uint64_t record, uint64_t offset,
                        struct go_place *place)
{
        uint64_t unit = table->version >= 16 ? field_of(table, record, GO_UNIT) : 0;
        uint32_t file;
        uint32_t line;

        if (run_program(table, field_of(table, record, GO_FILE_PROGRAM), offset, &file) <= offset ||
            run_program(table, field_of(table, record, GO_LINE_PROGRAM), offset, &line) <= offset ||
            file > INT32_MAX || line > INT32_MAX)
                return;
        place->file = string_at(
                table, table->files + number_at(table, table->units + 4 * (unit + file), 4));
        place->line = place->file ? line : 0;
}

/* From 1.18, a byte of flags follows the fields and the function's kind. 1.20 has one more field.
 */
static void find_frame(const struct go_table *table, uint64_t record, uint64_t offset,
                       struct go_place *place)
{
        enum { OUTERMOST = 1, SETS_STACK_POINTER = 2 };
        uint64_t fields = GO_UNIT + 1 + (table->version >= 20);
        uint64_t flags =
                table->version >= 18
                        ? number_at(table, record + index_word_size(table) + 4 * fields + 1, 1)
                        : 0;
        uint32_t bytes;

        run_program(table, field_of(table, record, GO_STACK_PROGRAM), offset, &bytes);
        place->frame_bytes =
                flags & SETS_STACK_POINTER || bytes > INT32_MAX / 2 ? -1 : (int32_t)bytes;
        place->is_outermost = flags & OUTERMOST || strcmp(place->function, "runtime.goexit") == 0;
}

bool go_table_find(const struct go_table *table, uint64_t address, struct go_place *place)
{
        uint64_t low = 0;

        for (uint64_t high = table->count; high - low > 1;) {
                uint64_t middle = low + (high - low) / 2;

                *(function_start(table, middle) <= address ? &low : &high) = middle;
        }

        uint64_t record = table->functions + index_word(table, 2 * low + 1);
        uint32_t depth;

        /* C code may lie before the next function, so the size is that of the stack's program. */
        *place = (struct go_place){
                function_start(table, low),
                run_program(table, field_of(table, record, GO_STACK_PROGRAM), UINT32_MAX, &depth),
                string_at(table, table->names + field_of(table, record, GO_NAME))};
        if (address - place->start >= place->size || !place->function)
                return false;
        find_source(table, record, address - place->start, place);
        find_frame(table, record, address - place->start, place);
        return true;
}
