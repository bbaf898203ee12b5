/* --diff with --disasm: two runs side by side for each instruction. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "psprocess/format/text/layout.h"
#include "psprocess/format/text/listing.h"
#include "psprof/text.h"

#define AMOUNT_WIDTH_MIN 8
/* A longer instruction, such as a call with a C++ name, pushes only its own row aside. */
#define BASE_WIDTH_MAX 60

struct pair_sheet {
        const struct report *report;
        const struct listing *listing;
        const struct sampled_event *event;
        bool same_code; /* then the instructions are shown once */
        int amount_width;
        int base_width;
        FILE *stream;
};

static char *describe(const struct report *report, const struct listing *listing, uint32_t index)
{
        if (!listing || index == NO_INDEX)
                return alloc_string("");
        const struct function *function = &report->profile->functions.items[listing->function];
        const struct instruction *instruction = &listing->instructions.items[index];
        AUTO_FREE char *tag = text_line_tag(function, instruction);

        return alloc_printf("%-6s +0x%-4" PRIx64 " %s", tag, instruction->address - function->start,
                            instruction->text);
}

/* As in diff's own view of two columns. */
static char mark_of(const struct listing *listing, const struct instruction_pair *pair)
{
        if (!listing->base || pair->base == NO_INDEX)
                return '>';
        if (pair->current == NO_INDEX)
                return '<';
        return strcmp(listing->base->instructions.items[pair->base].shape,
                      listing->instructions.items[pair->current].shape) == 0
                       ? ' '
                       : '|';
}

static void measure(struct pair_sheet *sheet)
{
        const struct change *total = &sheet->report->comparisons.items->total;
        struct cell widest =
                layout_amount(sheet->report, sheet->event, fmax(total->base, total->current));

        sheet->amount_width = (int)fmax(AMOUNT_WIDTH_MIN, (double)strlen(widest.text) + 1);
        sheet->base_width = strlen("Base Code");
        sheet->same_code = true;
        vec_each(pair, &sheet->listing->pairs) {
                AUTO_FREE char *text =
                        describe(sheet->report->base, sheet->listing->base, pair->base);
                int width = (int)strlen(text);

                sheet->same_code &= mark_of(sheet->listing, pair) == ' ';
                if (width > sheet->base_width && width <= BASE_WIDTH_MAX)
                        sheet->base_width = width;
        }
}

static void put_amounts(const struct pair_sheet *sheet, double base, double current,
                        const char *verdict)
{
        int width = sheet->amount_width;
        AUTO_FREE char *change =
                alloc_printf("%c%s", current < base ? '-' : '+',
                             layout_amount(sheet->report, sheet->event, fabs(current - base)).text);
        bool sampled = base > 0 || current > 0;

        fprintf(sheet->stream, "%*s %*s %*s  %-7s  ", width,
                base > 0 ? layout_amount(sheet->report, sheet->event, base).text : "", width,
                current > 0 ? layout_amount(sheet->report, sheet->event, current).text : "", width,
                sampled ? change : "", sampled ? verdict : "");
}

static void put_code(const struct pair_sheet *sheet, const char *base, char mark,
                     const char *current)
{
        if (sheet->same_code)
                layout_line(sheet->stream, "%s", current);
        else
                layout_line(sheet->stream, "%-*s %c%s%s", sheet->base_width, base, mark,
                            *current ? " " : "", current);
}

static bool is_hot(const struct listing *listing, uint32_t index)
{
        return index != NO_INDEX && listing->instructions.items[index].hot;
}

static void put_rows(const struct pair_sheet *sheet)
{
        const struct listing *listing = sheet->listing;
        int width = sheet->amount_width;
        double base_total = 0;
        double total = 0;

        fprintf(sheet->stream, "\n%s%*s %*s %*s  Verdict  ", HOT_MARK(false), width, "Base", width,
                "New", width, "Change");
        put_code(sheet, "Base Code", ' ', sheet->same_code ? "Code" : "New Code");
        putc('\n', sheet->stream);
        vec_each(pair, &listing->pairs) {
                AUTO_FREE char *base = describe(sheet->report->base, listing->base, pair->base);
                AUTO_FREE char *current = describe(sheet->report, listing, pair->current);

                fputs(HOT_MARK(is_hot(listing->base, pair->base) || is_hot(listing, pair->current)),
                      sheet->stream);
                put_amounts(sheet, pair->base_amount, pair->current_amount,
                            pair->real ? "real" : "noise");
                put_code(sheet, base, mark_of(listing, pair), current);
                base_total += pair->base_amount;
                total += pair->current_amount;
        }
        fputs(HOT_MARK(false), sheet->stream);
        put_amounts(sheet, base_total, total, "");
        fputs("(total)\n", sheet->stream);
}

static void put_side(const struct report *report, const struct listing *listing, const char *label,
                     FILE *stream)
{
        if (!listing || listing->function == UNKNOWN_FUNCTION) {
                layout_field(stream, label, "(not sampled)");
                return;
        }
        const struct function *function = &report->profile->functions.items[listing->function];

        if (listing->problem)
                layout_field(stream, label, "%s", listing->problem);
        else
                layout_field(stream, label, "%zu instructions at 0x%" PRIx64 " in %s",
                             listing->instructions.count, function->start,
                             report->profile->modules.items[function->module].path);
}

void text_write_disassembly_pairs(const struct report *report, FILE *stream)
{
        const struct comparison *comparison = report->comparisons.items;

        vec_each(listing, &report->listings) {
                struct pair_sheet sheet = {report, listing,
                                           &report->profile->events.items[comparison->event],
                                           .stream = stream};

                layout_section(stream, "Instructions of %s",
                               listing->function == UNKNOWN_FUNCTION && listing->base
                                       ? report->base->function_labels[listing->base->function]
                                       : report->function_labels[listing->function]);
                put_side(report->base, listing->base, "Base Code", stream);
                put_side(report, listing, "New Code", stream);
                layout_field(stream, "Amounts", "%s a run, of %s", layout_unit(sheet.event),
                             report->event_labels[comparison->event]);
                measure(&sheet);
                if (listing->pairs.count > 0)
                        put_rows(&sheet);
        }
}
