/* Parsing a report's measurements: counts, raw samples and mapped ones. */
#include <inttypes.h>
#include <string.h>

#include "psprocess/read/parser.h"
#include "psprocess/read/read.h"
#include "psprof/text.h"
#include "psprof/xml_rows.h"

/* The sink gets samples in parts of this many, so that memory follows the distinct addresses. */
#define PART_SAMPLES 16384

static const char *const no_yes[] = {"no", "yes", NULL};
static const char *const native_preset[] = {"native", "preset", NULL};

bool parser_flush(struct parser *parser, bool is_last)
{
        struct parsed_report *report = &parser->report;
        bool taken =
                !parser->sink || parser->sink(parser->sink_context, report, is_last, parser->err);

        report->batches.count = report->samples.count = 0;
        parser->batch_started = false;
        return taken;
}

static struct sampled_event *current_event(struct parser *parser)
{
        return &parser->report.profile.events.items[parser->batch.event];
}

static struct sampling *current_sampling(struct parser *parser)
{
        return &parser->report.document->samplings.items[parser->batch.event];
}

static bool check_event_count(struct parser *parser, size_t count, int limit)
{
        return count < (size_t)limit ||
               error_set(parser->err, "the report is past the limit of %d events", limit);
}

static bool open_counts(struct parser *parser, const struct xml_tag *tag)
{
        struct document *document = parser->report.document;

        document->count_class = attribute_token(parser, tag, "class");
        document->count_domain = attribute_token(parser, tag, "domain");
        document->multiplexed = attribute_choice(parser, tag, "multiplexed", no_yes, 0);
        return parser->report.profile.is_counting ||
               error_set(parser->err, "the report's mode is profile, but it holds counts");
}

static bool open_count(struct parser *parser, const struct xml_tag *tag)
{
        struct document *document = parser->report.document;
        const char *name = attribute_token(parser, tag, "name");
        double share = attribute_real(tag, "ps:share", -1);

        if (!check_event_count(parser, document->counts.count, READ_COUNTED_EVENTS_MAX))
                return false;
        *vec_push(&document->counts) = (struct counted_event){
                .name = name,
                .description = attribute_string(parser, tag, "ps:description"),
                .preset = attribute_choice(parser, tag, "type", native_preset, 0),
                .derived = attribute_choice(parser, tag, "derived", no_yes, 0),
                .share = share,
        };
        return true;
}

static void read_class(struct parser *parser, const struct xml_tag *tag)
{
        struct sampling *sampling = current_sampling(parser);

        sampling->class_name = attribute_token(parser, tag, "class");
        sampling->class_version = attribute_token(parser, tag, "version");
}

static bool open_series(struct parser *parser, const struct xml_tag *tag)
{
        struct profile *profile = &parser->report.profile;

        if (profile->is_counting)
                return error_set(parser->err, "the report's mode is count, but it holds samples");
        if (!check_event_count(parser, profile->events.count, READ_SAMPLED_EVENTS_MAX))
                return false;
        parser->batch.event = (uint32_t)profile->events.count;
        parser->series_total = 0;
        vec_push(&profile->events);
        vec_push(&parser->report.document->samplings);
        read_class(parser, tag);
        return true;
}

static bool close_series(struct parser *parser, const char *text)
{
        const struct sampled_event *event = current_event(parser);

        (void)text;
        return parser->series_total == event->total.samples ||
               error_set(parser->err,
                         "the samples of %s add up to %" PRIu64 ", but totalsamples is %" PRIu64,
                         event->name, parser->series_total, event->total.samples);
}

static bool open_sampled_event(struct parser *parser, const struct xml_tag *tag)
{
        struct sampled_event *event = current_event(parser);
        const char *name = attribute_token(parser, tag, "name");

        *event = (struct sampled_event){
                .name = name,
                .description = attribute_string(parser, tag, "ps:description"),
                .domain = attribute_token(parser, tag, "domain"),
                .preset = attribute_choice(parser, tag, "type", native_preset, 0),
                .unit = attribute_choice(parser, tag, "ps:unit", unit_words, UNIT_EVENTS),
                .skid = attribute_choice(parser, tag, "ps:skid", event_skid_words, SKID_NEXT),
        };
        /* PerfSuite's timers state their period in microseconds. */
        parser->period_scale = 1;
        if (!xml_tag_attribute(tag, "ps:unit") && text_starts_with(name, "ITIMER_")) {
                event->unit = strcmp(name, "ITIMER_REAL") == 0 ? UNIT_WALL_NS : UNIT_CPU_NS;
                parser->period_scale = NS_PER_US;
        }
        current_sampling(parser)->lost = attribute_count(tag, "ps:lost", 0);
        current_sampling(parser)->variance = attribute_real(tag, "ps:variance", 0);
        current_sampling(parser)->interrupts = attribute_count(tag, "ps:interrupts", UINT64_MAX);
        vec_each(other, &parser->report.profile.events)
                if (other < event && other->name == name && other->domain == event->domain)
                        return error_set(parser->err, "the report holds %s twice", name);
        return true;
}

/* hwpcevent is a count, or in a mapped profile the sampled event. */
static bool open_event(struct parser *parser, const struct xml_tag *tag)
{
        if (!parser->report.is_mapped)
                return open_count(parser, tag);
        read_class(parser, tag);
        return open_sampled_event(parser, tag);
}

static bool close_event(struct parser *parser, const char *text)
{
        struct document *document = parser->report.document;

        return parser->report.is_mapped ||
               parse_count(parser, "the count", text,
                           &document->counts.items[document->counts.count - 1].value);
}

static bool close_period(struct parser *parser, const char *text)
{
        uint64_t *period = &current_sampling(parser)->period;

        if (!parse_count(parser, "the period", text + (*text == '+'), period))
                return false;
        return !__builtin_mul_overflow(*period, parser->period_scale, period) ||
               error_set(parser->err, "the period overflows 64 bits in nanoseconds");
}

static bool close_total(struct parser *parser, const char *text)
{
        struct sampling *sampling = current_sampling(parser);
        uint64_t *total = &current_event(parser)->total.samples;
        uint64_t amount;

        if (!parse_count(parser, "totalsamples", text, total))
                return false;
        if (sampling->interrupts == UINT64_MAX)
                sampling->interrupts = *total;
        return !__builtin_mul_overflow(*total, sampling->period, &amount) ||
               error_set(parser->err, "totalsamples times the period overflows 64 bits");
}

static bool open_module(struct parser *parser, const struct xml_tag *tag)
{
        struct parsed_report *report = &parser->report;
        const char *offset = xml_tag_attribute(tag, "offset");
        uint32_t image;

        parser->module_offset = 0;
        if ((offset && !parse_address(parser, "offset", offset, &parser->module_offset)) ||
            !parse_index(parser, "image", xml_tag_attribute(tag, "ps:image"), parser->listed_images,
                         &image))
                return false;
        if (image == NO_INDEX) {
                struct module module = {
                        .path = attribute_string(parser, tag, report->is_mapped ? "name" : "file"),
                        .build_id = attribute_build_id(parser, tag, "ps:buildid"),
                        .kind = attribute_choice(parser, tag, "ps:kind", module_kind_words, 0),
                        .is_mapped = report->is_mapped,
                };

                image = (uint32_t)report->profile.modules.count;
                *vec_push(&report->profile.modules) = module;
        }
        parser->batch = (struct parsed_batch){parser->batch.event, WHOLE_TASK, {.module = image}};
        parser->batch_started = false;
        parser->sample = (struct parsed_sample){.caller = NO_INDEX};
        return true;
}

static bool read_label(struct parser *parser, const struct xml_tag *tag, enum label label)
{
        const struct label_kind *kind = &label_kinds[label];
        uint32_t image = NO_INDEX;

        /* Space at either end of a path is a part of it. */
        parser->batch.labels[label] = LABEL_BIT(label) & WAIT_LABELS
                                              ? attribute_string(parser, tag, kind->attribute)
                                              : attribute_token(parser, tag, kind->attribute);
        if (kind->image_attribute &&
            !parse_index(parser, "image", xml_tag_attribute(tag, kind->image_attribute),
                         parser->listed_images, &image))
                return false;
        parser->batch.label_images[label] = image == NO_INDEX ? 0 : image + 1;
        return true;
}

static bool open_samples(struct parser *parser, const struct xml_tag *tag)
{
        uint32_t task;

        if (!parse_index(parser, "task", xml_tag_attribute(tag, "ps:task"),
                         parser->report.document->tasks.count - 1, &task))
                return false;
        parser->batch.task = task == NO_INDEX ? WHOLE_TASK : task + 1;
        for (enum label label = 0; label < LABEL_COUNT; label++)
                if (label_kinds[label].attribute && !read_label(parser, tag, label))
                        return false;
        parser->batch_started = false;
        parser->in_samples = true;
        return true;
}

static bool close_samples(struct parser *parser, const char *text)
{
        (void)text;
        parser->in_samples = false;
        return true;
}

bool parser_checks_sample(const struct parser *parser, const struct xml_tag *tag)
{
        return parser->in_samples && strcmp(tag->name, "sample") == 0 &&
               xml_tag_attribute(tag, "pc") &&
               (tag->attribute_count == 1 ||
                (tag->attribute_count == 2 && xml_tag_attribute(tag, "ps:caller")));
}

static void read_amount(struct parser *parser, const struct xml_tag *tag)
{
        parser->has_amount = xml_tag_attribute(tag, "ps:amount");
        parser->sample.weight.amount = attribute_count(tag, "ps:amount", 0);
}

static bool close_sample(struct parser *parser, const char *text)
{
        struct parsed_report *report = &parser->report;
        uint64_t *count = &parser->sample.weight.samples;

        if (text[0] >= '0' && text[0] <= '9' && !text[1])
                *count = (uint64_t)(text[0] - '0');
        else if (!parse_count(parser, "the count", text, count))
                return false;
        if (__builtin_add_overflow(parser->series_total, *count, &parser->series_total))
                return error_set(parser->err, "the sum of the samples overflows 64 bits");
        if (!parser->has_amount)
                parser->sample.weight.amount = *count * current_sampling(parser)->period;
        parser->has_amount = false;
        /* Past the stated total, the report is refused when its series closes. */
        if (!*count || parser->series_total > current_event(parser)->total.samples)
                return true;
        if (!parser->batch_started)
                *vec_push(&report->batches) = parser->batch;
        parser->batch_started = true;
        report->batches.items[report->batches.count - 1].sample_count++;
        *vec_push(&report->samples) = parser->sample;
        parser->sample_elements++;
        return report->samples.count < PART_SAMPLES || parser_flush(parser, false);
}

static bool open_flat_row(void *context, const uint64_t *values)
{
        struct parser *parser = context;

        if (values[0] < parser->module_offset)
                return false;
        parser->sample.address = values[0] - parser->module_offset;
        parser->sample.caller = NO_INDEX;
        return true;
}

static bool open_called_row(void *context, const uint64_t *values)
{
        struct parser *parser = context;

        if (values[1] >= parser->depths.count || !open_flat_row(parser, values))
                return false;
        parser->sample.caller = (uint32_t)values[1];
        return true;
}

static bool close_row(void *context, const char *text)
{
        return close_sample(context, text);
}

static bool open_sample(struct parser *parser, const struct xml_tag *tag)
{
        static const struct xml_rows flat_rows = {{{"pc", true}}, open_flat_row, close_row};
        static const struct xml_rows called_rows = {
                {{"pc", true}, {"ps:caller"}}, open_called_row, close_row};
        struct parsed_sample *sample = &parser->sample;
        const char *pc =
                tag->attribute_count == 1 ? tag->attributes[0].value : xml_tag_attribute(tag, "pc");

        if (!parser->observer)
                xml_expect_rows(tag, tag->attribute_count == 1 ? &flat_rows : &called_rows);
        if (!parse_address(parser, "pc", pc, &sample->address))
                return false;
        if (sample->address < parser->module_offset)
                return error_set(parser->err, "pc %.40s lies below its module's offset", pc);
        sample->address -= parser->module_offset;
        sample->caller = NO_INDEX;
        if (tag->attribute_count == 1)
                return true;
        read_amount(parser, tag);
        return parse_index(parser, "call", xml_tag_attribute(tag, "ps:caller"),
                           parser->depths.count, &sample->caller);
}

static const char *known(const char *name)
{
        return *name && strcmp(name, "??") != 0 ? name : NULL;
}

static bool open_file(struct parser *parser, const struct xml_tag *tag)
{
        parser->batch.location.given_file = known(attribute_string(parser, tag, "name"));
        return true;
}

static bool open_function(struct parser *parser, const struct xml_tag *tag)
{
        struct location *site = &parser->batch.location;

        parser->batch_started = false;
        site->given_function = known(attribute_string(parser, tag, "ps:plain")
                                             ?: attribute_string(parser, tag, "name"));
        site->given_unknown =
                attribute_choice(parser, tag, "ps:unknown", unknown_cause_words,
                                 site->given_function ? UNKNOWN_NONE : UNKNOWN_NO_SYMBOL);
        return true;
}

static bool open_line(struct parser *parser, const struct xml_tag *tag)
{
        parser->sample.line = attribute_count(tag, "lineno", 0);
        read_amount(parser, tag);
        return true;
}

const struct element_reader sample_elements[] = {
        {"sample", open_sample, close_sample},
        {"line", open_line, close_sample},
        {"samples", open_samples, close_samples},
        {"function", open_function},
        {"file", open_file},
        {"module", open_module},
        {"hwpcevent", open_event, close_event},
        {"hwpceventdata", open_counts},
        {"hwpcprofiledata", open_series, close_series},
        {"hwpcprofile", open_series, close_series},
        {"profileevent", open_sampled_event},
        {"threshold", NULL, close_period},
        {"period", NULL, close_period},
        {"totalsamples", NULL, close_total},
        {0},
};
