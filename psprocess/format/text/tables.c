/* The summaries, the breakdowns and the call tree, as text. */
#include <inttypes.h>

#include "psprocess/format/text/layout.h"
#include "psprocess/format/text/views.h"
#include "psprof/text.h"

/* Deeper nodes state their depth instead, or a deep stack would fill the page with spaces. */
#define INDENTED_DEPTH_MAX 48

static void put_label(const char *label, FILE *stream)
{
        text_put_printable(stream, label);
        putc('\n', stream);
}

static void put_table(const struct report *report, const struct breakdown *table,
                      const char *share_title, FILE *stream)
{
        GUARD(columns_deinit) struct columns columns;
        uint64_t running = 0;

        columns_init(&columns, report, stream);
        columns.whole = table->whole;
        layout_table(stream, "%s", table->title);
        columns_put_first_titles(&columns, columns_value_title(&columns), share_title);
        fputs("  Total %", stream);
        columns_put_further_titles(&columns);
        fprintf(stream, "%s\n", table->column);
        if (table->rows.count)
                putc('\n', stream);
        vec_each(row, &table->rows) {
                running += row->self[0].amount;
                columns_put_first(&columns, row->self);
                layout_share(stream, running, table->whole[0].amount);
                columns_put_further(&columns, row->self);
                put_label(row->label, stream);
        }
}

/* Tables with stacks open with the first event's inclusive and self weights. The columns of
 * further events, and the ratios, are inclusive. */
static void put_inclusive_titles(const struct columns *columns, const char *title)
{
        layout_table(columns->stream, "%s", title);
        columns_put_first_titles(columns, columns_value_title(columns), "Incl %");
        putc(' ', columns->stream);
        columns_put_first_titles(columns, "Self", "Self %");
        columns_put_further_titles(columns);
        fputs("Function\n\n", columns->stream);
}

static void put_inclusive_weights(const struct columns *columns, const struct weight *inclusive,
                                  const struct weight *self)
{
        columns_put_first(columns, inclusive);
        putc(' ', columns->stream);
        columns_put_first(columns, self);
        columns_put_further(columns, inclusive);
}

void text_write_summaries(const struct report *report, FILE *stream)
{
        GUARD(columns_deinit) struct columns columns;

        columns_init(&columns, report, stream);
        for (enum summary_kind kind = 0; kind < SUMMARY_COUNT; kind++) {
                AUTO_FREE char *title = alloc_printf("%s Summary", summary_name(kind));
                struct breakdown table = {NULL, title, summary_name(kind), report->totals,
                                          report->summaries[kind]};

                put_table(report, &table, "Self %", stream);
        }
        if (report->inclusive.count)
                put_inclusive_titles(&columns, "Inclusive Summary");
        vec_each(row, &report->inclusive) {
                put_inclusive_weights(&columns, row->inclusive, row->self);
                put_label(row->label, stream);
        }
}

void text_write_breakdown(const struct report *report, const struct breakdown *breakdown,
                          FILE *stream)
{
        put_table(report, breakdown, breakdown->whole == report->totals ? "Share %" : "Self %",
                  stream);
}

void text_write_tree(const struct report *report, FILE *stream)
{
        GUARD(columns_deinit) struct columns columns;

        columns_init(&columns, report, stream);
        put_inclusive_titles(&columns, "Call Tree");
        vec_each(node, &report->pruned_tree) {
                put_inclusive_weights(&columns, node->inclusive, node->self);
                if (node->depth <= INDENTED_DEPTH_MAX)
                        layout_spaces(stream, 2 * (int)node->depth);
                else
                        fprintf(stream, "%*s[%" PRIu32 "] ", 2 * INDENTED_DEPTH_MAX, "",
                                node->depth);
                text_put_printable(stream, node->function == NO_INDEX
                                                   ? OTHER_LABEL
                                                   : report->function_labels[node->function]);
                fputs(node->inlined ? " (inlined)\n" : "\n", stream);
        }
}
