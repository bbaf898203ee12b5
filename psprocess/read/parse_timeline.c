/* Parsing a report's timeline. schemas/psprof.xsd describes the texts. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "psprocess/read/parser.h"

#define TICKS_MAX (TIMELINE_US_MAX / TIMELINE_TICK_US)
#define DIGIT_BITS 5
#define DIGIT_BASE (1U << DIGIT_BITS)
#define NO_DIGIT 0xff

static bool open_timeline(struct parser *parser, const struct xml_tag *tag)
{
        parser->report.document->timeline.stride = attribute_count(tag, "stride", 1);
        return !parser->report.profile.is_counting ||
               error_set(parser->err, "the report's mode is count, but it holds a timeline");
}

static inline bool has_more(const char **text)
{
        while (**text <= ' ' && isspace((unsigned char)**text))
                ++*text;
        return **text;
}

static bool take_any_number(struct parser *parser, const char **text, uint64_t *number)
{
        return (has_more(text) && vlq_parse(text, number)) ||
               error_set(parser->err, "the timeline has a damaged or missing number");
}

/* By byte: a VLQ digit's value, or NO_DIGIT. */
static unsigned char digit_values[256];

__attribute__((constructor)) static void list_digits(void)
{
        memset(digit_values, NO_DIGIT, sizeof(digit_values));
        for (unsigned value = 0; VLQ_DIGITS[value]; value++)
                digit_values[(unsigned char)VLQ_DIGITS[value]] = (unsigned char)value;
}

/* Nearly all numbers have up to three digits, and decoding them is a tenth of reading a document.
 */
static inline bool take_number(struct parser *parser, const char **text, uint64_t *number)
{
        const unsigned char *next = (const unsigned char *)*text;
        uint64_t sum = 0;

#pragma GCC unroll 3
        for (unsigned i = 0; i < 3; i++) {
                unsigned digit = digit_values[next[i]];

                if (digit < DIGIT_BASE) {
                        *number = sum | digit << DIGIT_BITS * i;
                        *text += i + 1;
                        return true;
                }
                if (digit == NO_DIGIT)
                        break;
                sum |= (digit - DIGIT_BASE) << DIGIT_BITS * i;
        }

        /* Copies, so that the caller's can stay in registers. */
        const char *rest = *text;
        uint64_t any = 0;
        bool is_taken = take_any_number(parser, &rest, &any);

        *text = rest;
        *number = any;
        return is_taken;
}

static bool take_numbers(struct parser *parser, const char **text, uint64_t *numbers, size_t count)
{
        for (size_t i = 0; i < count; i++)
                if (!take_number(parser, text, &numbers[i]))
                        return false;
        return true;
}

static bool refuse_time(struct parser *parser)
{
        return error_set(parser->err, "the timeline is past the limit of 140 years");
}

static bool advance(struct parser *parser, uint64_t *time_us, uint64_t ticks)
{
        if (ticks > TICKS_MAX - *time_us / TIMELINE_TICK_US)
                return refuse_time(parser);
        *time_us += ticks * TIMELINE_TICK_US;
        return true;
}

/* Fills next, which has room for all, and moves it past them. */
static bool take_moments(struct parser *parser, const char *text, struct timed_sample **next)
{
        uint64_t stride = parser->report.document->timeline.stride;
        uint64_t ticks = parser->moment_us / TIMELINE_TICK_US;
        struct timed_sample *sample = *next;

        while (has_more(&text)) {
                uint64_t time, element, samples = stride, span = 0;

                if (!take_number(parser, &text, &time) || !take_number(parser, &text, &element) ||
                    (time % 2 &&
                     (!take_number(parser, &text, &samples) || !take_number(parser, &text, &span))))
                        return false;
                ticks += time / 2;
                if (ticks > TICKS_MAX || span > TICKS_MAX - ticks)
                        return refuse_time(parser);
                if (element >= parser->sample_elements)
                        return error_set(parser->err,
                                         "the timeline refers to sample %" PRIu64
                                         ", and there are %" PRIu64,
                                         element, parser->sample_elements);
                if (samples)
                        *sample++ = (struct timed_sample){ticks * TIMELINE_TICK_US,
                                                          span * TIMELINE_TICK_US,
                                                          (uint32_t)element, .weight = {samples}};
        }
        parser->moment_us = ticks * TIMELINE_TICK_US;
        *next = sample;
        return true;
}

static bool close_moments(struct parser *parser, const char *text)
{
        timed_sample_vec *samples = &parser->report.document->timeline.samples;
        /* Each has two numbers or more. */
        size_t needed = samples->count + strlen(text) / 2 + 1;

        if (samples->capacity < needed) {
                samples->capacity = MAX(needed, samples->capacity + samples->capacity / 2);
                samples->items =
                        alloc_resize(samples->items, samples->capacity, vec_item_size(samples));
        }

        struct timed_sample *next = samples->items + samples->count;
        bool are_taken = take_moments(parser, text, &next);

        samples->count = (size_t)(next - samples->items);
        return are_taken;
}

static bool open_series(struct parser *parser, const struct xml_tag *tag)
{
        parser->series_pid = attribute_count(tag, "process", 0);
        parser->series_heap = attribute_string(parser, tag, "heap");
        return true;
}

static bool close_series(struct parser *parser, const char *text)
{
        struct usage_span span = {parser->series_pid};

        while (has_more(&text)) {
                uint64_t ticks[2] = {0};

                if (!take_numbers(parser, &text, ticks, 2) ||
                    !take_numbers(parser, &text, span.values, USAGE_HEAP_KB) ||
                    (parser->series_heap &&
                     !take_numbers(parser, &parser->series_heap, &span.values[USAGE_HEAP_KB], 1)) ||
                    !advance(parser, &span.end_us, ticks[0]))
                        return false;
                span.start_us = span.end_us;
                if (!advance(parser, &span.end_us, ticks[1]))
                        return false;
                *vec_push(&parser->report.document->timeline.usage) = span;
        }
        return true;
}

const struct element_reader timeline_elements[] = {
        {"ps:moments", NULL, close_moments},
        {"ps:series", open_series, close_series},
        {"ps:timeline", open_timeline},
        {0},
};
