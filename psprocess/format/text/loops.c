/* --loops: a table of the loops, and then each one's fields and source. */
#include <inttypes.h>

#include "psprocess/format/text/layout.h"
#include "psprocess/format/text/listing.h"
#include "psprocess/format/text/views.h"

#define WIDTH_COLUMNS 14
#define LIMIT_COLUMNS 12

static void put_summary(const struct report *report, FILE *stream)
{
        GUARD(columns_deinit) struct columns columns;

        columns_init(&columns, report, stream);
        layout_table(stream, "Loop Summary");
        columns_put_titles(&columns, "Share %");
        fprintf(stream, "%-*s  %-*s  Loop\n\n", WIDTH_COLUMNS, "Vectors", LIMIT_COLUMNS,
                "Likely Limit");
        for (size_t i = 0; i < report->loop_sections.count; i++) {
                const struct hot_loop *loop = &report->loops.found.items[i];

                columns_put(&columns, loop->weights);
                layout_line(stream, "%-*s  %-*s  %s", WIDTH_COLUMNS, loop->width, LIMIT_COLUMNS,
                            loop->limit.kind ?: "-", loop->label);
        }
        if (!report->loop_sections.count)
                fputs("(none)\n", stream);
}

void text_write_loops(const struct report *report, FILE *stream)
{
        put_summary(report, stream);
        vec_each(section, &report->loop_sections) {
                const struct source_excerpt *source =
                        &report->loops.found.items[section - report->loop_sections.items].source;

                layout_section(stream, "%s", section->title);
                vec_each(field, &section->fields)
                        layout_wrapped_field(stream, field->label, field->value);
                if (source->problem)
                        layout_wrapped_field(stream, "Source", source->problem);
                vec_each(line, &source->lines) {
                        if (line == source->lines.items)
                                putc('\n', stream);
                        fputs(HOT_MARK(line->hot), stream);
                        text_put_source_line(line, stream);
                }
        }
}
