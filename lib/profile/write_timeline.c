/* Writing a document's timeline. schemas/psprof.xsd describes the texts. */
#include "lib/profile/write_timeline.h"

#include <inttypes.h>
#include <string.h>

/* Keeps a text well within what parsers take in one piece. */
#define MOMENTS_PER_ELEMENT 4096

static void append_moment(text_buffer *text, const struct timeline *timeline,
                          const struct timed_sample *sample, uint32_t number)
{
        uint64_t earlier_us = sample > timeline->samples.items ? sample[-1].start_us : 0;
        uint64_t ticks = sample->start_us / TIMELINE_TICK_US - earlier_us / TIMELINE_TICK_US;
        uint64_t span = sample->span_us / TIMELINE_TICK_US;
        bool is_unusual = span || sample->weight.samples != timeline->stride;

        vlq_append(text, 2 * ticks + is_unusual);
        vlq_append(text, number);
        if (is_unusual) {
                vlq_append(text, sample->weight.samples);
                vlq_append(text, span);
        }
}

/* Tells whether the next span is of another process. */
static bool append_span(text_buffer *text, const usage_span_vec *spans, size_t index)
{
        const struct usage_span *span = &spans->items[index];
        uint64_t earlier =
                index && span[-1].pid == span->pid ? span[-1].end_us / TIMELINE_TICK_US : 0;
        uint64_t start = span->start_us / TIMELINE_TICK_US;

        vlq_append(text, start - earlier);
        vlq_append(text, span->end_us / TIMELINE_TICK_US - start);
        for (int kind = 0; kind < USAGE_HEAP_KB; kind++)
                vlq_append(text, span->values[kind]);
        return index + 1 == spans->count || span[1].pid != span->pid;
}

size_t timeline_bytes(const struct timeline *timeline, size_t sample_elements)
{
        const size_t tag_bytes = 64;
        AUTO_VEC text_buffer text = {0};
        size_t tags = 3 + timeline->samples.count / MOMENTS_PER_ELEMENT;

        vec_each(sample, &timeline->samples)
                append_moment(&text, timeline, sample, (uint32_t)sample_elements);
        for (size_t i = 0; i < timeline->usage.count; i++)
                tags += append_span(&text, &timeline->usage, i);
        return text.count + tags * tag_bytes;
}

void write_timeline(struct xml_writer *writer, const struct timeline *timeline,
                    const index_vec *written)
{
        AUTO_FREE uint32_t *numbers = alloc_zeroed(written->count, sizeof(*numbers));
        AUTO_VEC text_buffer text = {0};
        AUTO_VEC text_buffer heap = {0};

        for (uint32_t i = 0; i < written->count; i++)
                numbers[written->items[i]] = i;
        xml_open(writer, "ps:timeline");
        xml_attributef(writer, "stride", "%" PRIu64, timeline->stride);
        for (size_t i = 0; i < timeline->samples.count;) {
                const struct timed_sample *sample = &timeline->samples.items[i++];

                append_moment(&text, timeline, sample, numbers[sample->sample]);
                if (i < timeline->samples.count && i % MOMENTS_PER_ELEMENT != 0)
                        continue;
                xml_element(writer, "ps:moments", text_string(&text));
                text.count = 0;
        }
        for (size_t i = 0; i < timeline->usage.count; i++) {
                vlq_append(&heap, timeline->usage.items[i].values[USAGE_HEAP_KB]);
                if (!append_span(&text, &timeline->usage, i))
                        continue;
                xml_open(writer, "ps:series");
                xml_attributef(writer, "process", "%" PRIu32, timeline->usage.items[i].pid);
                if (strspn(text_string(&heap), (char[]){VLQ_DIGITS[0], '\0'}) < heap.count)
                        xml_attribute(writer, "heap", text_string(&heap));
                xml_text(writer, text_string(&text));
                xml_close(writer);
                text.count = heap.count = 0;
        }
        xml_close(writer);
}
