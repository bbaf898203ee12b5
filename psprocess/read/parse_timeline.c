/* Parsing a report's timeline. schemas/psprof.xsd describes the texts. */
#include <ctype.h>
#include <inttypes.h>

#include "psprocess/read/parser.h"

#define TICKS_MAX (TIMELINE_US_MAX / TIMELINE_TICK_US)

static bool open_timeline(struct parser *parser, const struct xml_tag *tag)
{
        parser->report.document->timeline.stride = attribute_count(tag, "stride", 1);
        return !parser->report.profile.is_counting ||
               error_set(parser->err, "the report's mode is count, but it holds a timeline");
}

static bool has_more(const char **text)
{
        while (isspace((unsigned char)**text))
                ++*text;
        return **text;
}

static bool take_numbers(struct parser *parser, const char **text, uint64_t *numbers, size_t count)
{
        for (size_t i = 0; i < count; i++)
                if (!has_more(text) || !vlq_parse(text, &numbers[i]))
                        return error_set(parser->err,
                                         "the timeline has a damaged or missing number");
        return true;
}

static bool advance(struct parser *parser, uint64_t *time_us, uint64_t ticks)
{
        if (ticks > TICKS_MAX - *time_us / TIMELINE_TICK_US)
                return error_set(parser->err, "the timeline is past the limit of 140 years");
        *time_us += ticks * TIMELINE_TICK_US;
        return true;
}

static bool close_moments(struct parser *parser, const char *text)
{
        enum { TIME, ELEMENT, SAMPLES, SPAN };
        struct timeline *timeline = &parser->report.document->timeline;

        while (has_more(&text)) {
                uint64_t numbers[] = {[SAMPLES] = timeline->stride, [SPAN] = 0};

                if (!take_numbers(parser, &text, numbers, 2) ||
                    (numbers[TIME] % 2 && !take_numbers(parser, &text, &numbers[SAMPLES], 2)) ||
                    !advance(parser, &parser->moment_us, numbers[TIME] / 2) ||
                    !advance(parser, &(uint64_t){parser->moment_us}, numbers[SPAN]))
                        return false;
                if (numbers[ELEMENT] >= parser->sample_elements)
                        return error_set(parser->err,
                                         "the timeline refers to sample %" PRIu64
                                         ", and there are %" PRIu64,
                                         numbers[ELEMENT], parser->sample_elements);
                if (numbers[SAMPLES])
                        *vec_push(&timeline->samples) = (struct timed_sample){
                                parser->moment_us, numbers[SPAN] * TIMELINE_TICK_US,
                                (uint32_t)numbers[ELEMENT], .weight = {numbers[SAMPLES]}};
        }
        return true;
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
