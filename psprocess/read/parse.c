/* The document parser: which report is open, and which table reads each element. */
#include <string.h>

#include "psprocess/read/parser.h"
#include "psprof/text.h"

static void forget_report(struct parser *parser)
{
        parsed_report_deinit(&parser->report);
        vec_deinit(&parser->depths);
        parser->listed_images = parser->sample_elements = parser->moment_us = 0;
}

static void begin_report(struct parser *parser)
{
        struct profile *profile = &parser->report.profile;

        forget_report(parser);
        profile_init(profile);
        vec_push(&profile->runs);
        vec_push(&profile->machines);
        parser->report.document = vec_push(&profile->documents);
}

static bool open_report(struct parser *parser, const struct xml_tag *tag)
{
        static const char *const modes[] = {"profile", "count", NULL};
        struct parsed_report *report = &parser->report;

        begin_report(parser);
        *report->document = (struct document){
                .format_version = attribute_count(tag, "ps:format", 0),
                .collector = attribute_string(parser, tag, "generator"),
                .rank = -1,
                .user_seconds = -1,
                .system_seconds = -1,
        };
        report->profile.is_counting = attribute_choice(parser, tag, "mode", modes, 0);
        report->is_mapped = strcmp(tag->name, "hwpcprofilereport") == 0;
        vec_push(&report->document->tasks);
        return true;
}

static bool open_resource_report(struct parser *parser, const struct xml_tag *tag)
{
        open_report(parser, tag);
        parser->in_resources = parser->report.profile.is_counting = true;
        parser->report.document->resources.only_memory = true;
        return true;
}

static bool close_report(struct parser *parser, const char *text)
{
        (void)text;
        return parser_flush(parser, true);
}

static bool open_machine(struct parser *parser, const struct xml_tag *tag)
{
        (void)tag;
        parser->in_machine = true;
        return true;
}

static bool close_machine(struct parser *parser, const char *text)
{
        struct parsed_report *report = &parser->report;

        (void)text;
        parser->in_machine = false;
        report->document->wall_seconds = (double)parser->wall_ticks /
                                         (machine_tick_mhz(report->profile.machines.items) * 1e6);
        return true;
}

static const struct element_reader report_elements[] = {
        {"hwpcreport", open_report, close_report},
        {"hwpcprofilereport", open_report, close_report},
        {"resourcereport", open_resource_report, close_report},
        {"machineinfo", open_machine, close_machine},
        {0},
};

static const struct element_reader *find_in(const struct element_reader *table, const char *name)
{
        for (const struct element_reader *row = table; row->name; row++)
                if (row->name[0] == name[0] && strcmp(row->name, name) == 0)
                        return row;
        return NULL;
}

static const struct element_reader *find_reader(const struct parser *parser, const char *name)
{
        static const struct element_reader *const tables[] = {
                sample_elements, code_elements, run_elements, timeline_elements, report_elements};
        static const struct element_reader ignored;
        const struct element_reader *row = NULL;
        bool is_ours = name[0] == 'p' && name[1] == 's';

        if (parser->in_resources && parser->depth > 1)
                return (parser->depth == 2 ? find_in(resource_elements, name) : NULL) ?: &ignored;
        for (size_t i = is_ours; !row && i < ARRAY_COUNT(tables); i++)
                row = find_in(tables[i], name);
        return row ?: &ignored;
}

/* To the schema, any element that others refer to could be a root. */
static bool check_root(struct parser *parser, const char *name)
{
        if (parser->observer && strcmp(name, "resourcereport") == 0)
                return error_set(parser->err, "a resourcereport has no multi form to be joined in "
                                              "or split from");
        parser->in_pack = strcmp(name, PACK_ROOT) == 0;
        if (parser->observer && parser->in_pack)
                return error_set(parser->err, "a pack cannot be joined or split; psprocess --pack "
                                              "merges it with others");
        if (text_ends_with(name, "report"))
                return true;
        if (strcmp(name, "psinv") != 0)
                return error_set(parser->err, "<%s> is only a part of a report", name);
        begin_report(parser);
        return (!parser->sink && !parser->observer) ||
               error_set(parser->err, "this is psinv's inventory, with no samples or counts");
}

static bool on_open(void *context, const struct xml_tag *tag, struct error *err)
{
        struct parser *parser = context;

        if (parser->depth++ == 0 && !check_root(parser, tag->name))
                return false;
        if (parser->in_pack)
                return pack_parser_open(&parser->pack, tag, err);
        if (parser->in_machine) {
                machine_read_open(parser->report.profile.machines.items, tag);
        } else {
                /* Only samples come inside samples, and they are most of every document. */
                const struct element_reader *reader =
                        parser->in_samples ? &sample_elements[0] : find_reader(parser, tag->name);

                parser->childless = reader;
                if (reader->open && !reader->open(parser, tag))
                        return false;
        }
        return !parser->observer || parser->observer->open(parser->observer->context, tag, err);
}

static bool on_close(void *context, const char *name, const char *text, struct error *err)
{
        struct parser *parser = context;

        if (parser->in_pack)
                return pack_parser_close(&parser->pack, name, text, err);
        if (parser->in_machine && strcmp(name, "machineinfo") != 0) {
                machine_read_close(parser->report.profile.machines.items, name, text);
        } else {
                const struct element_reader *reader =
                        parser->childless ?: find_reader(parser, name);

                parser->childless = NULL;
                if (reader->text_at)
                        *(const char **)((char *)parser->report.document + reader->text_at) =
                                parser_intern(parser, text);
                if (reader->close && !reader->close(parser, text))
                        return false;
        }
        parser->depth--;
        return !parser->observer ||
               parser->observer->close(parser->observer->context, name, text, err);
}

static bool vouches(void *context, const struct xml_tag *tag)
{
        return parser_checks_sample(context, tag);
}

static bool parse(int fd, struct parser *parser)
{
        const struct xml_handler handler = {on_open, on_close, parser, vouches};
        bool parsed = xml_read(fd, XML_SCHEMA_DOCUMENT, &handler, parser->err);

        if (parsed && parser->in_pack) {
                parser->report.pack = &parser->pack.pack;
                parsed = pack_parser_finish(&parser->pack, parser->err) &&
                         parser_flush(parser, true);
        }
        pack_parser_deinit(&parser->pack);
        forget_report(parser);
        return parsed;
}

bool parse_document(int fd, report_sink *sink, void *context, struct error *err)
{
        return parse(fd, &(struct parser){.sink = sink, .sink_context = context, .err = err});
}

bool parse_document_with(int fd, const struct xml_handler *observer, struct error *err)
{
        return parse(fd, &(struct parser){.observer = observer, .err = err});
}
