/* What a listing's lines and calls cost with all that they run, as text. */
#include <inttypes.h>

#include "psprocess/format/text/layout.h"
#include "psprocess/format/text/listing.h"
#include "psprocess/symbols/function_name.h"
#include "psprof/text.h"

static const char *source_text_of(const struct listing *listing, const struct line_cost *cost)
{
        vec_each(excerpt, &listing->sources)
                vec_each(line, &excerpt->lines)
                        if (excerpt->file == cost->file && line->number == cost->line && line->text)
                                return line->text + strspn(line->text, " \t");
        return NULL;
}

static void put_line(const struct report *report, const struct listing *listing,
                     const struct line_cost *cost, FILE *stream)
{
        bool is_at_home = cost->file == report->profile->functions.items[listing->function].file;
        const char *source = source_text_of(listing, cost);
        AUTO_VEC text_buffer text = {0};

        if (!cost->line)
                text_printf(&text, "  (code with no line)");
        else if (cost->file && (!source || !is_at_home))
                text_printf(&text, "  [%s]", text_base_name(cost->file));
        if (source)
                text_printf(&text, "  %s", source);
        vec_each(byte, &text)
                if (*byte == '\t')
                        *byte = ' ';
        layout_line(stream, "%6" PRIu32 "%s", cost->line, text_string(&text));
}

void text_write_line_costs(const struct report *report, const struct listing *listing, FILE *stream)
{
        const struct function_costs *costs = report_costs_shown_with(report, listing);
        GUARD(columns_deinit) struct columns columns;

        columns_init(&columns, report, stream);
        if (!costs || !costs->has_calls)
                return;
        layout_table(stream,
                     "Inclusive Lines of %s (with all that they inline%s; shares of the whole)",
                     report->short_labels[listing->function],
                     report->profile->has_stacks ? " and call" : "");
        columns_put_inclusive_titles(&columns);
        fputs("  Line  Source, and its calls\n\n", stream);
        vec_each(cost, &costs->lines) {
                columns_put_inclusive(&columns, cost->inclusive, cost->self);
                if (cost->self)
                        put_line(report, listing, cost, stream);
                else
                        layout_line(stream, "%8s  -> %s%s", "", report->short_labels[cost->callee],
                                    cost->is_inlined ? " (inlined)" : "");
        }
}

/* The caller frees the result. */
static char *shorten_call(const struct instruction *instruction)
{
        GUARD(names_deinit) struct names names = {0};
        const char *target = instruction->text + strcspn(instruction->text, " ");

        target += strspn(target, " ");
        if (instruction->flow != FLOW_CALL || !instruction->target)
                return alloc_string(instruction->text);
        return alloc_printf("%.*s%s", (int)(target - instruction->text), instruction->text,
                            function_short_name(&names, target));
}

void text_write_call_costs(const struct report *report, const struct listing *listing, FILE *stream)
{
        const struct function *function = &report->profile->functions.items[listing->function];
        const char *name = report->short_labels[listing->function];
        GUARD(columns_deinit) struct columns columns;
        bool is_first = true;

        columns_init(&columns, report, stream);
        vec_each(instruction, &listing->instructions) {
                if (!instruction->called)
                        continue;

                AUTO_FREE char *tag = text_line_tag(function, instruction);
                AUTO_FREE char *text = shorten_call(instruction);

                if (is_first) {
                        layout_table(stream,
                                     "Calls of %s (with all that they run; shares of the whole)",
                                     name);
                        columns_put_titles(&columns, "Incl %");
                        fputs("Offset    Instruction\n\n", stream);
                }
                is_first = false;
                columns_put(&columns, instruction->called);
                layout_line(stream, "+0x%-5" PRIx64 "  %s%s%s",
                            instruction->address - function->start, text, *tag ? "  " : "", tag);
        }
}
