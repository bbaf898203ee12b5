/* --source: each line with its samples. */
#include <inttypes.h>

#include "psprocess/format/text/layout.h"
#include "psprocess/format/text/listing.h"
#include "psprof/text.h"

#define TAB_WIDTH 8

void text_put_source_line(const struct source_line *line, FILE *stream)
{
        AUTO_VEC text_buffer text = {0};

        for (const char *at = line->text ?: ""; *at; at++) {
                text_append(&text, *at == '\t' ? " " : at, 1);
                while (*at == '\t' && text.count % TAB_WIDTH != 0)
                        text_append(&text, " ", 1);
        }
        if (line->number == 0)
                text_printf(&text, "(code with no line)");
        layout_line(stream, "%6" PRIu32 "%s%s", line->number, text.count ? "  " : "",
                    text_string(&text));
}

static void put_excerpt(const struct columns *columns, const struct source_excerpt *excerpt)
{
        FILE *stream = columns->stream;

        layout_table(stream, "%s", excerpt->file ?: "??");
        if (excerpt->problem)
                layout_line(stream, "%s", excerpt->problem);
        fputs(HOT_MARK(false), stream);
        columns_put_titles(columns, "Func %");
        fputs("  Line  Source\n\n", stream);
        vec_each(line, &excerpt->lines) {
                if (line > excerpt->lines.items && line->text &&
                    line->number > line[-1].number + 1) {
                        fputs(HOT_MARK(false), stream);
                        columns_put(columns, NULL);
                        fputs("   ...\n", stream);
                }
                fputs(HOT_MARK(line->hot), stream);
                columns_put(columns, line->weights);
                text_put_source_line(line, stream);
        }
}

static void put_listing(const struct report *report, const struct listing *listing, FILE *stream)
{
        GUARD(columns_deinit) struct columns columns;
        AUTO_FREE struct weight *whole =
                alloc_zeroed(report->profile->events.count, sizeof(*whole));
        struct listing shown = {.function = listing->function, .weights = whole};

        /* With --inline the lines hold more than the function's own code. */
        vec_each(excerpt, &listing->sources) {
                vec_each(line, &excerpt->lines)
                        weights_add(report->profile, whole, line->weights);
        }
        columns_init(&columns, report, stream);
        columns.whole = whole;
        columns.blank_zeroes = true;
        text_put_listing_heading(report, &shown, "Source of", stream);
        /* The function's own file comes first, and the headers after it can fill pages. */
        vec_each(excerpt, &listing->sources) {
                put_excerpt(&columns, excerpt);
                if (excerpt == listing->sources.items)
                        text_write_line_costs(report, listing, stream);
        }
}

void text_write_source(const struct report *report, FILE *stream)
{
        vec_each(listing, &report->listings)
                put_listing(report, listing, stream);
}
