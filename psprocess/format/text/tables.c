/* The summaries, the breakdowns and the call tree, as text. */
#include <sys/param.h>

#include "psprocess/format/text/layout.h"
#include "psprocess/format/text/views.h"
#include "psprof/text.h"

static void put_label(const char *label, FILE *stream)
{
        text_put_printable(stream, label);
        putc('\n', stream);
}

/* The columns of a spread over the groups, or with NULL their titles. width is that of a name. */
static void put_spread(const struct report *report, const struct row *row, int width, FILE *stream)
{
        const struct sampled_event *event = report->profile->events.items;

        if (!row || row->is_other) {
                fprintf(stream, "%8s %8s %8s  %-*s  ", row ? "" : "Min", row ? "" : "Mean",
                        row ? "" : "Max", width, row ? "" : "Max in");
                return;
        }

        const char *holder = report_groups(report)->items[row->spread.max_group].title;

        fprintf(stream, "%8s %8s %8s  ", layout_amount(report, event, (double)row->spread.min).text,
                layout_amount(report, event, row->spread.mean).text,
                layout_amount(report, event, (double)row->spread.max).text);
        text_put_printable(stream, holder);
        layout_spaces(stream, width + 2 - (int)strlen(holder));
}

static int holder_width(const struct report *report, const struct breakdown *table)
{
        size_t width = strlen("Max in");

        vec_each(row, &table->rows)
                if (table->has_spreads && !row->is_other)
                        width = MAX(
                                width,
                                strlen(report_groups(report)->items[row->spread.max_group].title));
        return (int)width;
}

/* Without --by, a summary keeps its plain rows, and their spreads follow it. */
static void put_spreads(const struct report *report, const struct breakdown *table, FILE *stream)
{
        int width = holder_width(report, table);

        layout_table(stream, "%s Balance (%s a %s)", table->column,
                     layout_unit(report->profile->events.items), label_kinds[report->split].name);
        put_spread(report, NULL, width, stream);
        fprintf(stream, "%s\n\n", table->column);
        vec_each(row, &table->rows) {
                if (row->is_other)
                        continue;
                put_spread(report, row, width, stream);
                put_label(row->label, stream);
        }
}

static void put_table(const struct report *report, const struct breakdown *table,
                      const char *share_title, FILE *stream)
{
        GUARD(columns_deinit) struct columns columns;
        bool has_spreads = table->has_spreads && report->request->has_split;
        int width = holder_width(report, table);
        uint64_t running = 0;

        columns_init(&columns, report, stream);
        columns.whole = table->whole;
        if (table->is_of_waits)
                columns_drop_heap(&columns);
        layout_table(stream, "%s", table->title);
        columns_put_first_titles(&columns, columns_value_title(&columns), share_title);
        fputs("  Total %", stream);
        columns_put_further_titles(&columns);
        if (has_spreads)
                put_spread(report, NULL, width, stream);
        fprintf(stream, "%s\n", table->column);
        if (table->rows.count)
                putc('\n', stream);
        vec_each(row, &table->rows) {
                running += row->self[0].amount;
                columns_put_first(&columns, row->self);
                layout_share(stream, running, table->whole[0].amount);
                columns_put_further(&columns, row->self);
                if (has_spreads)
                        put_spread(report, row, width, stream);
                put_label(row->label, stream);
        }
}

static void put_inclusive_titles(const struct columns *columns, const char *title)
{
        layout_table(columns->stream, "%s", title);
        columns_put_inclusive_titles(columns);
        fputs("Function\n\n", columns->stream);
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
                columns_put_inclusive(&columns, row->inclusive, row->self);
                put_label(row->label, stream);
        }
}

void text_write_breakdown(const struct report *report, const struct breakdown *breakdown,
                          FILE *stream)
{
        put_table(report, breakdown,
                  breakdown->whole == report->totals && !breakdown->is_summary ? "Share %"
                                                                               : "Self %",
                  stream);
        if (breakdown->closing.title) {
                layout_section(stream, "%s", breakdown->closing.title);
                layout_fields(stream, &breakdown->closing);
        } else if (breakdown->has_spreads && !report->request->has_split && breakdown->rows.count) {
                put_spreads(report, breakdown, stream);
        }
}

void text_write_tree(const struct report *report, FILE *stream)
{
        bool is_inverted = report_shown_tree(report) != &report->tree;
        GUARD(columns_deinit) struct columns columns;

        columns_init(&columns, report, stream);
        if (is_inverted) {
                layout_table(stream, "Inverted Call Tree");
                columns_put_titles(&columns, "Share %");
                fputs("Function, and under it its callers\n\n", stream);
        } else {
                put_inclusive_titles(&columns, "Call Tree");
        }
        vec_each(node, &report->pruned_tree) {
                if (is_inverted)
                        columns_put(&columns, node->inclusive);
                else
                        columns_put_inclusive(&columns, node->inclusive, node->self);
                layout_indent(stream, node->depth);
                text_put_printable(stream, node->function == NO_INDEX
                                                   ? OTHER_LABEL
                                                   : report->function_labels[node->function]);
                fputs(node->inlined ? " (inlined)\n" : "\n", stream);
        }
}
