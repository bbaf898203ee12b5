/* Headings, fields and the columns of weights. */
#include "psprocess/format/text/layout.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "psprof/number.h"
#include "psprof/text.h"

#define RULE_WIDTH 80
#define LABEL_WIDTH 29
#define VALUE_WIDTH 69
#define MIN_VALUE_WIDTH 8
#define SHARE_WIDTH 9
/* Deeper nodes state their depth instead, or a deep stack would fill the page with spaces. */
#define INDENTED_DEPTH_MAX 48

void layout_spaces(FILE *stream, int count)
{
        static const char spaces[] = "                                ";

        for (int step = sizeof(spaces) - 1; count > 0; count -= step)
                fwrite_unlocked(spaces, 1, (size_t)(count < step ? count : step), stream);
}

void layout_indent(FILE *stream, uint32_t depth)
{
        if (depth <= INDENTED_DEPTH_MAX)
                layout_spaces(stream, 2 * (int)depth);
        else
                fprintf(stream, "%*s[%" PRIu32 "] ", 2 * INDENTED_DEPTH_MAX, "", depth);
}

void layout_rule(FILE *stream, char mark)
{
        for (int i = 0; i < RULE_WIDTH; i++)
                putc(mark, stream);
        putc('\n', stream);
}

static void put_line(FILE *stream, text_buffer *line)
{
        text_put_printable(stream, text_string(line));
        putc('\n', stream);
        vec_deinit(line);
}

void layout_line(FILE *stream, const char *format, ...)
{
        text_buffer line = {0};

        text_printf_rest(&line, format);
        put_line(stream, &line);
}

void layout_heading(FILE *stream, char mark, const char *format, ...)
{
        text_buffer title = {0};

        text_printf_rest(&title, format);
        putc('\n', stream);
        put_line(stream, &title);
        layout_rule(stream, mark);
}

void layout_field(FILE *stream, const char *label, const char *format, ...)
{
        text_buffer line = {0};

        text_append_printable(&line, label);
        fprintf(stream, "%-*s: ", LABEL_WIDTH, text_string(&line));
        line.count = 0;
        text_printf_rest(&line, format);
        put_line(stream, &line);
}

void layout_wrapped_field(FILE *stream, const char *label, const char *value)
{
        for (; *value; label = NULL) {
                const char *space =
                        strlen(value) > VALUE_WIDTH ? memrchr(value, ' ', VALUE_WIDTH + 1) : NULL;
                int size = (int)(space ? (size_t)(space - value) : strlen(value));

                if (label)
                        layout_field(stream, label, "%.*s", size, value);
                else
                        layout_line(stream, "%*s  %.*s", LABEL_WIDTH, "", size, value);
                value += size + (space != NULL);
        }
}

void layout_fields(FILE *stream, const struct section *section)
{
        vec_each(field, &section->fields) {
                if (field->value) {
                        layout_field(stream, field->label, "%s", field->value);
                } else {
                        fputs("--------------------------------\n", stream);
                        layout_line(stream, "%s", field->label);
                }
        }
}

/* Without the space, so that a size is one field of its row. */
static struct cell size_in_a_word(double bytes)
{
        struct size_text size = number_size_text(bytes);
        int digits = (int)strcspn(size.text, " ");
        struct cell cell;

        snprintf(cell.text, sizeof(cell.text), "%.*s%s", digits, size.text, size.text + digits + 1);
        return cell;
}

struct cell layout_amount(const struct report *report, const struct sampled_event *event,
                          double amount)
{
        struct cell cell;

        if (event->unit == UNIT_BYTES && report->request->units != UNITS_AMOUNT)
                return size_in_a_word(amount);
        if (event_is_time(event))
                snprintf(cell.text, sizeof(cell.text), "%.3f", amount / NS_PER_SECOND);
        else
                snprintf(cell.text, sizeof(cell.text), "%.0f", amount);
        return cell;
}

/* Right-aligned, with a point before the last two digits if it is in hundredths. printf would take
 * a third of the time of a long report. */
static void put_digits(FILE *stream, int width, uint64_t number, bool hundredths)
{
        char digits[24];
        char *end = digits + sizeof(digits);
        char *first = end;

        for (int place = 0; number || place <= (hundredths ? 2 : 0); place++, number /= 10) {
                if (hundredths && place == 2)
                        *--first = '.';
                *--first = (char)('0' + number % 10);
        }
        layout_spaces(stream, width - (int)(end - first));
        fwrite_unlocked(first, 1, (size_t)(end - first), stream);
}

void layout_share(FILE *stream, uint64_t part, uint64_t whole)
{
        double percent = percent_of((double)part, (double)whole);
        double scaled = 100 * percent;
        double lost = fma(100, percent, -scaled);

        /* Rounds as printf does: what the product lost decides an apparent tie. */
        if (scaled - floor(scaled) == 0.5 && lost != 0)
                scaled += copysign(0.5, lost);
        put_digits(stream, SHARE_WIDTH - 1, (uint64_t)nearbyint(scaled), true);
        putc_unlocked('%', stream);
}

static struct cell value_of(const struct report *report, size_t event, struct weight weight)
{
        const struct sampled_event *sampled = &report->profile->events.items[event];
        struct cell cell;
        bool is_amount = request_shows_amounts(report->request, sampled);

        if (is_amount && (event_is_time(sampled) || report->request->units == UNITS_USUAL))
                return layout_amount(report, sampled, (double)weight.amount);
        snprintf(cell.text, sizeof(cell.text), "%" PRIu64,
                 is_amount ? weight.amount : weight.samples);
        return cell;
}

/* The heap's four events go without their shares unless they lead, to keep the labels in view. */
static int share_width(const struct report *report, size_t event)
{
        return event && event_is_heap(&report->profile->events.items[event]) ? 0 : SHARE_WIDTH;
}

void columns_init(struct columns *columns, const struct report *report, FILE *stream)
{
        *columns = (struct columns){.report = report, .stream = stream, .whole = report->totals};
        for (size_t i = 0; i < report->profile->events.count; i++) {
                size_t width = strlen(value_of(report, i, report->totals[i]).text);
                size_t title_width = i ? strlen(report->event_labels[i]) : 0;

                if (width + (size_t)share_width(report, i) < title_width)
                        width = title_width - (size_t)share_width(report, i);
                *vec_push(&columns->widths) =
                        width < MIN_VALUE_WIDTH ? MIN_VALUE_WIDTH : (int)width;
        }
}

void columns_deinit(struct columns *columns)
{
        vec_deinit(&columns->widths);
}

void columns_drop_heap(struct columns *columns)
{
        while (columns->widths.count > 1 &&
               event_is_heap(&columns->report->profile->events.items[columns->widths.count - 1]))
                columns->widths.count--;
}

static void put_pair(const struct columns *columns, size_t event, const struct weight *weights)
{
        int width = columns->widths.items[event];

        if (!weights || (columns->blank_zeroes && !weights[event].samples)) {
                fprintf(columns->stream, "%*s", width + share_width(columns->report, event), "");
                return;
        }
        if (request_shows_amounts(columns->report->request,
                                  &columns->report->profile->events.items[event]))
                fprintf(columns->stream, "%*s", width,
                        value_of(columns->report, event, weights[event]).text);
        else
                put_digits(columns->stream, width, weights[event].samples, false);
        if (share_width(columns->report, event))
                layout_share(columns->stream, weights[event].amount, columns->whole[event].amount);
}

static int ratio_width(const struct ratio *ratio)
{
        size_t width = strlen(ratio->label);

        return width < MIN_VALUE_WIDTH ? MIN_VALUE_WIDTH : (int)width;
}

static void put_title(FILE *stream, int width, const char *title)
{
        fprintf(stream, "  %*s", width - (int)strlen(title), "");
        text_put_printable(stream, title);
}

const char *columns_value_title(const struct columns *columns)
{
        const struct report *report = columns->report;
        const struct sampled_event *event = &report->profile->events.items[0];

        if (!request_shows_amounts(report->request, event))
                return "Samples";
        return event_is_time(event) ? "Seconds" : event->unit == UNIT_BYTES ? "Bytes" : "Events";
}

void columns_put_first_titles(const struct columns *columns, const char *value_title,
                              const char *share_title)
{
        fprintf(columns->stream, "%*s%*s", columns->widths.items[0], value_title, SHARE_WIDTH,
                share_title);
}

void columns_put_first(const struct columns *columns, const struct weight *weights)
{
        put_pair(columns, 0, weights);
}

void columns_put_further_titles(const struct columns *columns)
{
        for (size_t i = 1; i < columns->widths.count; i++)
                put_title(columns->stream,
                          columns->widths.items[i] + share_width(columns->report, i),
                          columns->report->event_labels[i]);
        vec_each(ratio, &columns->report->ratios)
                put_title(columns->stream, ratio_width(ratio), ratio->label);
        fputs("  ", columns->stream);
}

void columns_put_further(const struct columns *columns, const struct weight *weights)
{
        for (size_t i = 1; i < columns->widths.count; i++) {
                fputs("  ", columns->stream);
                put_pair(columns, i, weights);
        }
        vec_each(ratio, &columns->report->ratios) {
                double value;

                if (weights && ratio_value(ratio, weights, &value))
                        fprintf(columns->stream, "  %*.2f", ratio_width(ratio), value);
                else
                        fprintf(columns->stream, "  %*s", ratio_width(ratio),
                                weights && !columns->blank_zeroes ? "-" : "");
        }
        fputs("  ", columns->stream);
}

void columns_put_titles(const struct columns *columns, const char *share_title)
{
        columns_put_first_titles(columns, columns_value_title(columns), share_title);
        columns_put_further_titles(columns);
}

void columns_put(const struct columns *columns, const struct weight *weights)
{
        columns_put_first(columns, weights);
        columns_put_further(columns, weights);
}

void columns_put_inclusive_titles(const struct columns *columns)
{
        columns_put_first_titles(columns, columns_value_title(columns), "Incl %");
        putc(' ', columns->stream);
        columns_put_first_titles(columns, "Self", "Self %");
        columns_put_further_titles(columns);
}

void columns_put_inclusive(const struct columns *columns, const struct weight *inclusive,
                           const struct weight *self)
{
        columns_put_first(columns, inclusive);
        putc(' ', columns->stream);
        columns_put_first(columns, self);
        columns_put_further(columns, inclusive);
}
