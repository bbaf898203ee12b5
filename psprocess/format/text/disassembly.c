/* --disasm: instructions under the totals of their blocks and loops. */
#include <inttypes.h>
#include <string.h>

#include "psprocess/format/text/layout.h"
#include "psprocess/format/text/listing.h"
#include "psprof/text.h"

struct sheet {
        const struct listing *listing;
        const struct function *function;
        struct columns columns;
        FILE *stream;
        int line_width;
        int place_width;
        int bytes_width;
};

static char *place_of(const struct function *function, const struct instruction *instruction)
{
        return alloc_printf("%s+0x%" PRIx64, function->name,
                            instruction->address - function->start);
}

static void measure(struct sheet *sheet)
{
        sheet->line_width = strlen("Line");
        sheet->place_width = strlen("Address");
        sheet->bytes_width = strlen("Bytes");
        vec_each(instruction, &sheet->listing->instructions) {
                AUTO_FREE char *tag = text_line_tag(sheet->function, instruction);
                AUTO_FREE char *place = place_of(sheet->function, instruction);

                layout_widen(&sheet->line_width, strlen(tag));
                layout_widen(&sheet->place_width, strlen(place));
                layout_widen(&sheet->bytes_width, 3 * instruction->size - 1);
        }
}

static void put_cells(const struct sheet *sheet, const char *line, const char *place,
                      const char *bytes, const char *text, const char *remark)
{
        layout_line(sheet->stream, "%-*s  %-*s  %-*s  %s%s", sheet->line_width, line,
                    sheet->place_width, place, sheet->bytes_width, bytes, text, remark);
}

static void put_instruction(const struct sheet *sheet, const struct instruction *instruction)
{
        AUTO_FREE char *tag = text_line_tag(sheet->function, instruction);
        AUTO_FREE char *place = place_of(sheet->function, instruction);
        AUTO_VEC text_buffer bytes = {0};

        for (unsigned i = 0; i < instruction->size; i++)
                text_printf(&bytes, i ? " %02x" : "%02x", instruction->bytes[i]);
        fputs(HOT_MARK(instruction->hot), sheet->stream);
        columns_put(&sheet->columns, instruction->weights);
        put_cells(sheet, tag, place, text_string(&bytes), instruction->text,
                  instruction->flow == FLOW_INDIRECT_JUMP ? "  <indirect jump, targets unknown>"
                                                          : "");
}

static void put_loop(const struct sheet *sheet, const struct loop *loop)
{
        FILE *stream = sheet->stream;
        uint32_t span = loop->last_block - loop->first_block + 1;

        fputs("==", stream);
        columns_put(&sheet->columns, loop->weights);
        fprintf(stream, "Loop %td", loop - sheet->listing->loops.items + 1);
        if (loop->parent != NO_INDEX)
                fprintf(stream, ", in loop %" PRIu32, loop->parent + 1);
        fputs(": ", stream);
        if (loop->block_count < span)
                fprintf(stream, "%" PRIu32 " of ", loop->block_count);
        if (span == 1)
                fprintf(stream, "block %" PRIu32 "\n", loop->first_block + 1);
        else
                fprintf(stream, "blocks %" PRIu32 "-%" PRIu32 "\n", loop->first_block + 1,
                        loop->last_block + 1);
}

static void put_block(const struct sheet *sheet, uint32_t index)
{
        const struct listing *listing = sheet->listing;
        const struct block *block = &listing->blocks.items[index];

        putc('\n', sheet->stream);
        vec_each(loop, &listing->loops) {
                if (loop->first_block == index)
                        put_loop(sheet, loop);
        }
        fputs("--", sheet->stream);
        columns_put(&sheet->columns, block->weights);
        fprintf(sheet->stream, "Block %" PRIu32, index + 1);
        if (block->loop != NO_INDEX)
                fprintf(sheet->stream, ", in loop %" PRIu32, block->loop + 1);
        putc('\n', sheet->stream);
        for (uint32_t i = 0; i < block->count; i++)
                put_instruction(sheet, &listing->instructions.items[block->first + i]);
}

static void put_listing(const struct report *report, const struct listing *listing, FILE *stream)
{
        struct sheet sheet = {listing, &report->profile->functions.items[listing->function],
                              .stream = stream};

        text_put_listing_heading(report, listing, "Instructions of", stream);
        putc('\n', stream);
        if (listing->problem) {
                layout_line(stream, "%s", listing->problem);
                return;
        }
        columns_init(&sheet.columns, report, stream);
        sheet.columns.whole = listing->weights;
        sheet.columns.blank_zeroes = true;
        measure(&sheet);
        fputs(HOT_MARK(false), stream);
        columns_put_titles(&sheet.columns, "Func %");
        put_cells(&sheet, "Line", "Address", "Bytes", "Instruction", "");
        for (uint32_t i = 0; i < listing->blocks.count; i++)
                put_block(&sheet, i);
        columns_deinit(&sheet.columns);
        text_write_call_costs(report, listing, stream);
        if (!(report->request->shows & SHOWS_SOURCE))
                text_write_line_costs(report, listing, stream);
}

void text_write_disassembly(const struct report *report, FILE *stream)
{
        vec_each(listing, &report->listings)
                put_listing(report, listing, stream);
}
