/* Tables of figures, as text. */
#include <math.h>

#include "psprocess/format/text/layout.h"
#include "psprocess/format/text/views.h"
#include "psprof/text.h"

#define MIN_WIDTH 7

static void append_figure(text_buffer *text, enum figure_unit unit, struct figure figure)
{
        text->count = 0;
        if (unit == FIGURE_TEXT)
                text_append_printable(text, figure.text ?: "-");
        else if (!isfinite(figure.number))
                text_printf(text, "-");
        else if (unit == FIGURE_SHARE)
                text_printf(text, "%.1f%%", 100 * figure.number);
        else
                text_printf(text, "%.*f",
                            unit == FIGURE_SECONDS ? 3
                            : unit == FIGURE_RATIO ? 2
                                                   : 0,
                            figure.number);
}

static void put_table(const struct figure_table *table, FILE *stream)
{
        AUTO_VEC text_buffer text = {0};
        AUTO_VEC VEC(int) widths = {0}; /* negative for text, which starts at the left */

        layout_table(stream, "%s", table->title);
        vec_each(column, &table->columns) {
                double width = fmax(MIN_WIDTH, (double)strlen(column->title));

                vec_each(row, &table->rows) {
                        append_figure(&text, column->unit, row->figures[widths.count]);
                        width = fmax(width, (double)text.count);
                }
                *vec_push(&widths) = (int)(column->unit == FIGURE_TEXT ? -width : width);
                fprintf(stream, "%*s  ", widths.items[widths.count - 1], column->title);
        }
        fprintf(stream, "%s\n%s", table->column, table->rows.count ? "\n" : "\n(none)\n");
        vec_each(row, &table->rows) {
                for (size_t i = 0; i < widths.count; i++) {
                        append_figure(&text, table->columns.items[i].unit, row->figures[i]);
                        fprintf(stream, "%*s  ", widths.items[i], text_string(&text));
                }
                layout_line(stream, "%s", row->label);
        }
}

void text_write_figures(const struct report *report, FILE *stream)
{
        vec_each(table, &report->figure_tables)
                put_table(table, stream);
}
