/* pprof's format: the message Profile of its profile.proto, gzipped. */

#include "psprocess/format/format.h"
#include "psprocess/format/gzip.h"
#include "psprocess/format/keywords.h"
#include "psprocess/format/protobuf.h"
#include "psprocess/view/wait_rows.h"
#include "psprof/number.h"

/* The field numbers of each message. */
enum {
        PROFILE_SAMPLE_TYPE = 1,
        PROFILE_SAMPLE,
        PROFILE_MAPPING,
        PROFILE_LOCATION,
        PROFILE_FUNCTION,
        PROFILE_STRING,
        PROFILE_TIME_NS = 9,
        PROFILE_DURATION_NS,
        PROFILE_PERIOD_TYPE,
        PROFILE_PERIOD,
        PROFILE_COMMENT,
        PROFILE_DEFAULT_TYPE,
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_VALUE };
enum {
        MAPPING_ID = 1,
        MAPPING_LIMIT = 3,
        MAPPING_FILE = 5,
        MAPPING_BUILD_ID,
        MAPPING_HAS_FUNCTIONS,
        MAPPING_HAS_FILES,
        MAPPING_HAS_LINES,
        MAPPING_HAS_INLINES,
};
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYMBOL, FUNCTION_FILE, FUNCTION_LINE };

struct pprof {
        const struct report *report;
        const struct profile *profile;
        struct names names;
        struct table strings;   /* of pointers into names */
        struct table functions; /* of struct pprof_function */
        /* The profile, and the messages that are being built inside it. */
        text_buffer whole;
        text_buffer outer;
        text_buffer inner;
};

/* pprof keeps a line's file with its function, so a function with lines in two files is two. */
struct pprof_function {
        uint32_t number;
        uint32_t file; /* in the string table */
};

static void pprof_deinit(struct pprof *pprof)
{
        names_deinit(&pprof->names);
        table_deinit(&pprof->strings);
        table_deinit(&pprof->functions);
        vec_deinit(&pprof->whole);
        vec_deinit(&pprof->outer);
        vec_deinit(&pprof->inner);
}

/* The string's place in the string table. NULL is the empty string. */
static uint32_t string_id(struct pprof *pprof, const char *string)
{
        const char *key = names_intern(&pprof->names, string ? string : "");

        return table_intern(&pprof->strings, &key);
}

static void put_type(struct pprof *pprof, unsigned field, const char *name, const char *unit)
{
        protobuf_integer(&pprof->outer, TYPE_NAME, string_id(pprof, name));
        protobuf_integer(&pprof->outer, TYPE_UNIT, string_id(pprof, unit));
        protobuf_nest(&pprof->whole, field, &pprof->outer);
}

static void put_amount_type(struct pprof *pprof, unsigned field, size_t event)
{
        const struct sampled_event *sampled = &pprof->profile->events.items[event];

        put_type(pprof, field, pprof->report->event_labels[event],
                 sampled->unit == UNIT_EVENTS ? "count" : unit_keyword(sampled));
}

static void put_types(struct pprof *pprof)
{
        const char **labels = pprof->report->event_labels;

        for (size_t i = 0; i < pprof->profile->events.count; i++) {
                put_type(pprof, PROFILE_SAMPLE_TYPE,
                         i == 0 ? "samples" : names_printf(&pprof->names, "%s_samples", labels[i]),
                         "count");
                put_amount_type(pprof, PROFILE_SAMPLE_TYPE, i);
        }
        if (pprof->profile->events.count == 0)
                return;
        put_amount_type(pprof, PROFILE_PERIOD_TYPE, 0);
        protobuf_integer(&pprof->whole, PROFILE_PERIOD, pprof->profile->events.items[0].max_period);
        protobuf_integer(&pprof->whole, PROFILE_DEFAULT_TYPE, string_id(pprof, labels[0]));
}

/* The earliest start, the longest run time, and the notes. */
static void put_run(struct pprof *pprof)
{
        int64_t start_epoch = 0;
        double seconds = 0;

        vec_each(document, &pprof->profile->documents) {
                if (document->start_epoch > 0 &&
                    (!start_epoch || document->start_epoch < start_epoch))
                        start_epoch = document->start_epoch;
                if (document->wall_seconds > seconds)
                        seconds = document->wall_seconds;
        }
        protobuf_integer(&pprof->whole, PROFILE_TIME_NS, (uint64_t)start_epoch * NS_PER_SECOND);
        if (seconds * NS_PER_SECOND < (double)INT64_MAX)
                protobuf_integer(&pprof->whole, PROFILE_DURATION_NS,
                                 (uint64_t)(seconds * NS_PER_SECOND));
        vec_each(note, &pprof->profile->diagnostics)
                protobuf_integer(&pprof->whole, PROFILE_COMMENT, string_id(pprof, note->text));
}

static void put_mappings(struct pprof *pprof)
{
        const struct numbering *modules = &pprof->report->numbers.modules;
        AUTO_FREE uint64_t *limits = alloc_zeroed(modules->count, sizeof(*limits));

        vec_each(location, &pprof->profile->locations) {
                uint32_t number = number_of(modules, location->module);

                if (number != NO_INDEX && location->address >= limits[number])
                        limits[number] = location->address + 1;
        }
        for (uint32_t i = 0; i < modules->count; i++) {
                const struct module *module = &pprof->profile->modules.items[modules->index_of[i]];

                protobuf_integer(&pprof->outer, MAPPING_ID, i + 1);
                protobuf_integer(&pprof->outer, MAPPING_LIMIT, limits[i]);
                protobuf_integer(&pprof->outer, MAPPING_FILE, string_id(pprof, module->path));
                protobuf_integer(&pprof->outer, MAPPING_BUILD_ID,
                                 string_id(pprof, module->build_id));
                /* Or pprof would look the names up again, in whatever has that path today. */
                for (unsigned flag = MAPPING_HAS_FUNCTIONS; flag <= MAPPING_HAS_INLINES; flag++)
                        protobuf_integer(&pprof->outer, flag, true);
                protobuf_nest(&pprof->whole, PROFILE_MAPPING, &pprof->outer);
        }
}

static void put_line(struct pprof *pprof, const struct frame *frame)
{
        struct pprof_function key = {number_of(&pprof->report->numbers.functions, frame->function),
                                     string_id(pprof, frame->file)};
        const void *entry = table_insert(&pprof->functions, &key, NULL);

        protobuf_integer(&pprof->inner, LINE_FUNCTION,
                         table_index_of(&pprof->functions, entry) + 1);
        protobuf_integer(&pprof->inner, LINE_NUMBER, frame->line);
        protobuf_nest(&pprof->outer, LOCATION_LINE, &pprof->inner);
}

static void put_locations(struct pprof *pprof)
{
        const struct numbering *locations = &pprof->report->numbers.locations;

        for (uint32_t i = 0; i < locations->count; i++) {
                const struct location *location =
                        &pprof->profile->locations.items[locations->index_of[i]];

                protobuf_integer(&pprof->outer, LOCATION_ID, i + 1);
                if (location->module != NO_INDEX)
                        protobuf_integer(
                                &pprof->outer, LOCATION_MAPPING,
                                number_of(&pprof->report->numbers.modules, location->module) + 1);
                protobuf_integer(&pprof->outer, LOCATION_ADDRESS, location->address);
                for (uint32_t frame = 0; frame < location->frame_count; frame++)
                        put_line(pprof, innermost_frame(pprof->profile, location) + frame);
                protobuf_nest(&pprof->whole, PROFILE_LOCATION, &pprof->outer);
        }
}

static void put_functions(struct pprof *pprof)
{
        for (size_t i = 0; i < pprof->functions.count; i++) {
                const struct pprof_function *key = table_at(&pprof->functions, i);
                uint32_t index = pprof->report->numbers.functions.index_of[key->number];
                const struct function *function = &pprof->profile->functions.items[index];

                protobuf_integer(&pprof->outer, FUNCTION_ID, i + 1);
                protobuf_integer(&pprof->outer, FUNCTION_NAME,
                                 string_id(pprof, pprof->report->function_labels[index]));
                protobuf_integer(&pprof->outer, FUNCTION_SYMBOL,
                                 string_id(pprof, function->symbol));
                protobuf_integer(&pprof->outer, FUNCTION_FILE, key->file);
                if (string_id(pprof, function->file) == key->file)
                        protobuf_integer(&pprof->outer, FUNCTION_LINE, function->line);
                protobuf_nest(&pprof->whole, PROFILE_FUNCTION, &pprof->outer);
        }
}

static void put_label(struct pprof *pprof, const char *key, const char *value)
{
        protobuf_integer(&pprof->inner, LABEL_KEY, string_id(pprof, key));
        protobuf_integer(&pprof->inner, LABEL_VALUE, string_id(pprof, value));
        protobuf_nest(&pprof->outer, SAMPLE_LABEL, &pprof->inner);
}

static void put_labels(struct pprof *pprof, const struct sample *sample)
{
        const struct profile *profile = pprof->profile;
        enum label split = pprof->report->split;
        const char *call = profile_label_text(profile, sample->labels, LABEL_SYSTEM_CALL);

        if (split)
                put_label(pprof, label_kinds[split].name,
                          profile_owner_title(profile, sample->labels, split));
        if (profile->events.items[sample->event].unit == UNIT_WALL_NS)
                put_label(pprof, label_kinds[LABEL_STATE].name,
                          thread_state_words[profile_thread_state(profile, sample->labels)]);
        if (call)
                put_label(pprof, label_kinds[LABEL_SYSTEM_CALL].name, call);
        for (enum label label = LABEL_FILE; label <= LABEL_HELD_LOCK; label++)
                if (wait_name(profile, sample->labels, label))
                        put_label(pprof, label_kinds[label].name,
                                  wait_name(profile, sample->labels, label));
        put_label(pprof, label_kinds[LABEL_ACTIVITY].name,
                  profile_label_text(profile, sample->labels, LABEL_ACTIVITY));
}

static void put_sample(struct pprof *pprof, const struct sample *sample)
{
        const struct stack *stacks = pprof->profile->stacks.items;

        for (uint32_t stack = sample->stack; stack != NO_INDEX; stack = stacks[stack].parent)
                protobuf_varint(
                        &pprof->inner,
                        number_of(&pprof->report->numbers.locations, stacks[stack].location) + 1);
        protobuf_nest(&pprof->outer, SAMPLE_LOCATIONS, &pprof->inner);
        for (size_t i = 0; i < pprof->profile->events.count; i++) {
                protobuf_varint(&pprof->inner, i == sample->event ? sample->weight.samples : 0);
                protobuf_varint(&pprof->inner, i == sample->event ? sample->weight.amount : 0);
        }
        protobuf_nest(&pprof->outer, SAMPLE_VALUES, &pprof->inner);
        put_labels(pprof, sample);
        protobuf_nest(&pprof->whole, PROFILE_SAMPLE, &pprof->outer);
}

static void put_strings(struct pprof *pprof)
{
        for (size_t i = 0; i < pprof->strings.count; i++) {
                text_append_printable(&pprof->outer, *(const char **)table_at(&pprof->strings, i));
                protobuf_nest(&pprof->whole, PROFILE_STRING, &pprof->outer);
        }
}

static bool write_pprof(const struct report *report, FILE *stream, struct error *err)
{
        GUARD(pprof_deinit) struct pprof pprof = {.report = report, .profile = report->profile};

        pprof.strings = table_of_keys(char *);
        pprof.functions = table_of_keys(struct pprof_function);
        string_id(&pprof, ""); /* the format wants it first */

        put_types(&pprof);
        put_run(&pprof);
        put_mappings(&pprof);
        put_locations(&pprof);
        put_functions(&pprof);
        vec_each(sample, &report->stack_list)
                put_sample(&pprof, sample);
        put_strings(&pprof);
        if (pprof.whole.count > INT32_MAX)
                return error_set(err, "the profile is over the 2 GB that pprof's format can hold; "
                                      "choose a part of it with --only");
        return gzip_write(pprof.whole.items, (uint32_t)pprof.whole.count, stream, err);
}

const struct format pprof_format = {
        .name = "pprof",
        .includes = {&stack_list_view},
        .shows = SHOWS_GROUPS,
        .holds_notes = true,
        .write = write_pprof,
};
