/* The counting report. Scripts find a label and read the end of its line, so PerfSuite's tables
 * keep their columns, and what we add has tables of its own. */
#include "psprocess/format/text/views.h"

#include <inttypes.h>
#include <string.h>

#include "psprocess/format/text/layout.h"
#include "psprocess/view/counts.h"
#include "psprof/text.h"

#define LABEL_WIDTH 64
#define INDEX_WIDTH 6
#define INDEX_COLUMNS 4

/* Room for the largest double with its commas. */
struct count_cell {
        char text[424];
};

/* 1234567.5 becomes 1,234,567.5. */
PRINTF_LIKE(1) static struct count_cell grouped(const char *format, ...)
{
        struct count_cell figure;
        char plain[320];
        va_list arguments;

        va_start(arguments, format);
        vsnprintf(plain, sizeof(plain), format, arguments);
        va_end(arguments);
        size_t sign = plain[0] == '-';
        size_t whole = strcspn(plain, ".");
        size_t used = 0;

        for (size_t i = 0; plain[i]; i++) {
                if (i > sign && i < whole && (whole - i) % 3 == 0)
                        figure.text[used++] = ',';
                figure.text[used++] = plain[i];
        }
        figure.text[used] = '\0';
        return figure;
}

static void put_dotted(FILE *stream, const char *label, int width, const char *value)
{
        AUTO_VEC text_buffer shown = {0};

        text_append_printable(&shown, label);
        /* A character takes one column, however many bytes it has. */
        vec_each(byte, &shown)
                width -= (*byte & 0xc0) != 0x80;
        while (width-- > 0)
                text_append(&shown, ".", 1);
        fprintf(stream, "%s %15s\n", text_string(&shown), value);
}

static void write_events(const struct count_summary *summary, FILE *stream)
{
        layout_section(stream, "Event Count Information");
        fprintf(stream, "%-*s%16s\n", LABEL_WIDTH, "Index Description", "Counter Value");
        layout_rule(stream, '-');
        for (size_t i = 0; i < summary->events.count; i++) {
                const struct count_row *row = &summary->events.items[i];
                struct count_cell total = grouped("%" PRIu64, row->total);

                fprintf(stream, "%*zu ", INDEX_WIDTH - 1, i + 1);
                put_dotted(stream, row->description, LABEL_WIDTH - INDEX_WIDTH,
                           row->value.document_count ? total.text : "not counted");
        }
        layout_table(stream, "Event Index");
        for (size_t i = 0; i < summary->events.count; i++) {
                AUTO_VEC text_buffer name = {0};
                bool ends_line = (i + 1) % INDEX_COLUMNS == 0 || i + 1 == summary->events.count;

                text_append_printable(&name, summary->events.items[i].name);
                fprintf(stream, "%2zu: %-15s %s", i + 1, text_string(&name), ends_line ? "\n" : "");
        }
}

static void write_shares(const struct count_summary *summary, bool several, FILE *stream)
{
        bool titled = false;

        vec_each(row, &summary->events) {
                if (row->min_share < 0)
                        continue;
                if (!titled)
                        layout_table(stream,
                                     "%s of the Time Counted (counts are scaled up to the whole)",
                                     several ? "Least Share" : "Share");
                titled = true;
                put_dotted(stream, row->name, LABEL_WIDTH,
                           grouped("%.2f%%", row->min_share * 100).text);
        }
}

static void write_statistics(const struct count_summary *summary, size_t documents, FILE *stream)
{
        layout_section(stream, "Statistics");
        put_dotted(stream, "Counting domain", LABEL_WIDTH, summary->domain);
        put_dotted(stream, "Multiplexed", LABEL_WIDTH, summary->multiplexed ? "yes" : "no");
        if (documents > 1)
                put_dotted(stream, "Documents (counts above are sums, figures below are means)",
                           LABEL_WIDTH, grouped("%zu", documents).text);
        vec_each(row, &summary->metrics)
                put_dotted(stream, row->description, LABEL_WIDTH,
                           grouped("%.3f", row->value.mean).text);
}

static void put_spread(FILE *stream, const char *label, const struct statistic *value, int decimals)
{
        if (value->document_count > 0)
                layout_line(stream, "%17s %17s %17s %17s  %s",
                            grouped("%.*f", decimals, value->min).text,
                            grouped("%.*f", decimals ?: 1, value->mean).text,
                            grouped("%.*f", decimals, value->max).text,
                            grouped("%.*f", decimals ?: 1, value->deviation).text, label);
}

static void write_spreads(const struct count_summary *summary, FILE *stream)
{
        layout_section(stream, "Aggregate Statistics");
        fprintf(stream, "%17s %17s %17s %17s  %s\n\n", "Minimum", "Mean", "Maximum", "Deviation",
                "Of");
        vec_each(row, &summary->events)
                put_spread(stream, row->name, &row->value, 0);
        vec_each(row, &summary->metrics)
                put_spread(stream, row->description, &row->value, 3);
}

void text_write_counts(const struct report *report, FILE *stream)
{
        const struct count_summary *summary = report->counts;
        size_t documents = report->profile->documents.count;

        if (summary->events.count > 0)
                write_events(summary, stream);
        if (summary->multiplexed)
                write_shares(summary, documents > 1, stream);
        write_statistics(summary, documents, stream);
        if (documents > 1)
                write_spreads(summary, stream);
}
