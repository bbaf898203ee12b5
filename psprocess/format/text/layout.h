/* The parts of which the text report is laid out. All make users' text printable. */
#ifndef PSPROCESS_FORMAT_TEXT_LAYOUT_H
#define PSPROCESS_FORMAT_TEXT_LAYOUT_H

#include <stdio.h>

#include "psprocess/view/report.h"

void layout_spaces(FILE *stream, int count);
/* What goes before a label at that depth of a tree. */
void layout_indent(FILE *stream, uint32_t depth);
/* 80 times the mark, and a newline. */
void layout_rule(FILE *stream, char mark);
/* A blank line, the title, and a rule: of '=' for a section, of '-' for a table. */
PRINTF_LIKE(3) void layout_heading(FILE *stream, char mark, const char *format, ...);
#define layout_section(stream, ...) layout_heading(stream, '=', __VA_ARGS__)
#define layout_table(stream, ...) layout_heading(stream, '-', __VA_ARGS__)
PRINTF_LIKE(3) void layout_field(FILE *stream, const char *label, const char *format, ...);
/* A long value goes on under itself. */
void layout_wrapped_field(FILE *stream, const char *label, const char *value);
void layout_fields(FILE *stream, const struct section *section);
/* The text and a newline. */
PRINTF_LIKE(2) void layout_line(FILE *stream, const char *format, ...);

/* A percentage, as wide as a column of shares. */
void layout_share(FILE *stream, uint64_t part, uint64_t whole);

struct cell {
        char text[40];
};

/* An amount as seconds, a whole number of events, or a size such as "3.1MB". */
struct cell layout_amount(const struct report *report, const struct sampled_event *event,
                          double amount);

/* What that counts: "seconds", "events" or "bytes". */
static inline const char *layout_unit(const struct sampled_event *event)
{
        return event_is_time(event) ? "seconds" : unit_words[event->unit];
}

static inline void layout_widen(int *width, size_t needed)
{
        if (needed > (size_t)*width)
                *width = (int)needed;
}

/* The columns of weights that open a row. The first event has a value (samples, or an amount under
 * --units) and a share. Each further event has the same pair under its name, or for the heap the
 * value alone, and ratios follow. */
struct columns {
        const struct report *report;
        FILE *stream;
        const struct weight *whole; /* what shares are of */
        bool blank_zeroes;          /* an event with no samples gets spaces */
        VEC(int) widths;            /* of each event's value */
};

/* Shares are of the report's totals, until whole is changed. */
void columns_init(struct columns *columns, const struct report *report, FILE *stream);
void columns_deinit(struct columns *columns);
/* Leaves out the heap's columns, which are the last, unless one of them leads. */
void columns_drop_heap(struct columns *columns);

/* All of the columns, and the two spaces before the row's label. NULL weights give spaces. */
void columns_put_titles(const struct columns *columns, const char *share_title);
void columns_put(const struct columns *columns, const struct weight *weights);

/* The first event's inclusive and self weights. Further events' columns, and ratios, are inclusive.
 */
void columns_put_inclusive_titles(const struct columns *columns);
void columns_put_inclusive(const struct columns *columns, const struct weight *inclusive,
                           const struct weight *self);

/* The plain columns in two halves, for a table with columns of its own after the first event's. */
void columns_put_first_titles(const struct columns *columns, const char *value_title,
                              const char *share_title);
void columns_put_first(const struct columns *columns, const struct weight *weights);
void columns_put_further_titles(const struct columns *columns);
void columns_put_further(const struct columns *columns, const struct weight *weights);
/* "Samples", "Seconds", "Events" or "Bytes". */
const char *columns_value_title(const struct columns *columns);

#endif
