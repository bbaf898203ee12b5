/* Writing mapped profiles, as TAU's ParaProf and Eclipse PTP load them: a report for each document
 * and event, with its samples by module, file, function and line. */
#include "lib/profile/write_run.h"
#include "psprof/version.h"

struct thread_use {
        int64_t pid;
        int64_t thread;
        int64_t next_to_try; /* for a later report with this pid and thread */
};

struct mapper {
        struct profile *profile;
        struct xml_writer *writer;
        const mapped_line_table *lines;
        size_t next_line;
        unsigned format_version;
        struct table threads;               /* struct thread_use */
        struct table functions;             /* of the current report: a name and a file */
        const diagnostic_list *diagnostics; /* of all documents, until one report has them */
};

/* TAU overwrites a report with a later one that has the same pid and thread. */
static int64_t claim_thread(struct mapper *mapper, const struct document *document)
{
        struct thread_use wanted = {document->pid, document->thread};
        bool added;
        struct thread_use *use = table_insert(&mapper->threads, &wanted, &added);
        struct thread_use free_one = {document->pid, use->next_to_try};

        if (added)
                return document->thread;
        while (table_find(&mapper->threads, &free_one))
                free_one.thread++;
        use->next_to_try = free_one.thread;
        table_insert(&mapper->threads, &free_one, NULL);
        return free_one.thread;
}

/* Mapped profiles state the start in whole seconds, and no resource usage. */
static void write_execution_info(struct mapper *mapper, struct document document)
{
        int64_t thread = claim_thread(mapper, &document);

        document.domain_name = document.domain_name ?: "(none)";
        document.start_microseconds = 0;
        document.resources.present = false;
        write_origin(mapper->writer, &document);
        xml_element(mapper->writer, "username", document.user);
        xml_open(mapper->writer, "executioninfo");
        if (thread != document.thread)
                xml_attributef(mapper->writer, "ps:index", "%" PRIu64, (uint64_t)document.thread);
        document.thread = thread;
        write_execution(mapper->writer, mapper->profile, &document, mapper->diagnostics);
        if (mapper->profile->runs.items[document.run].job)
                mapper->diagnostics = NULL;
        xml_close(mapper->writer);
}

static void write_event(struct xml_writer *writer, const struct sampled_event *event,
                        const struct sampling *sampling)
{
        xml_open(writer, "hwpcevent");
        xml_attribute(writer, "class", sampling->class_name);
        xml_attribute(writer, "version", sampling->class_version ?: "");
        xml_attribute(writer, "type", event->preset ? "preset" : "native");
        xml_attribute(writer, "name", event->name);
        xml_attribute(writer, "domain", event->domain);
        write_sampling(writer, event, sampling);
        xml_close(writer);
        xml_elementf(writer, "period", "%" PRIu64, sampling->period);
}

/* TAU overwrites rows with equal function, file and line, even in different modules. Labels are
 * unique already, but for the "??" that each module may have. */
static void open_function(struct mapper *mapper, const struct mapped_line *line)
{
        const char *key[] = {line->function, line->file};
        bool added;

        for (table_insert(&mapper->functions, key, &added); !added;
             table_insert(&mapper->functions, key, &added))
                key[0] = names_printf(&mapper->profile->names, "%s (%s)", key[0], line->path);
        xml_open(mapper->writer, "function");
        xml_attribute(mapper->writer, "name", key[0]);
        if (key[0] != line->function)
                xml_attribute(mapper->writer, "ps:plain", line->function);
        if (line->unknown)
                xml_attribute(mapper->writer, "ps:unknown", unknown_cause_words[line->unknown]);
}

/* How many of module, file and function two lines have in common. Either may be NULL. */
static int shared_levels(const struct mapped_line *a, const struct mapped_line *b)
{
        if (!a || !b || a->path != b->path || a->build_id != b->build_id)
                return 0;
        if (a->file != b->file)
                return 1;
        return a->function != b->function ? 2 : 3;
}

static void write_line(struct mapper *mapper, const struct mapped_line *previous,
                       const struct mapped_line *line, const struct mapped_line *next,
                       uint64_t period)
{
        struct xml_writer *writer = mapper->writer;
        int open_levels = shared_levels(previous, line);

        if (open_levels < 1) {
                xml_open(writer, "module");
                xml_attribute(writer, "name", line->path);
                if (line->kind != MODULE_FILE)
                        xml_attribute(writer, "ps:kind", module_kind_words[line->kind]);
                xml_attribute(writer, "ps:buildid", line->build_id);
        }
        if (open_levels < 2) {
                xml_open(writer, "file");
                xml_attribute(writer, "name", line->file ?: "??");
        }
        if (open_levels < 3)
                open_function(mapper, line);
        xml_open(writer, "line");
        xml_attributef(writer, "lineno", "%" PRIu64, line->number);
        write_weight(writer, line->weight, period);
        for (int level = 3; level > shared_levels(line, next); level--)
                xml_close(writer);
}

static void write_profile(struct mapper *mapper, uint32_t document, const struct sampling *sampling)
{
        const struct mapped_line *lines = mapper->lines->items;
        size_t first = mapper->next_line;
        size_t end = first;
        uint64_t total = 0;

        for (; end < mapper->lines->count && lines[end].document == document &&
               lines[end].event == sampling->event;
             end++)
                total += lines[end].weight.samples;
        mapper->next_line = end;

        xml_open(mapper->writer, "hwpcprofile");
        xml_attribute(mapper->writer, "mapper", "binutils");
        write_event(mapper->writer, &mapper->profile->events.items[sampling->event], sampling);
        xml_elementf(mapper->writer, "totalsamples", "%" PRIu64, total);
        table_deinit(&mapper->functions);
        for (size_t i = first; i < end; i++)
                write_line(mapper, i > first ? &lines[i - 1] : NULL, &lines[i],
                           i + 1 < end ? &lines[i + 1] : NULL, sampling->period);
        xml_close(mapper->writer);
}

static void write_root_attributes(const struct mapper *mapper, const char *version)
{
        xml_attribute(mapper->writer, "version", version);
        xml_attribute(mapper->writer, "generator", "psprocess " PSPROF_VERSION);
        xml_attributef(mapper->writer, "ps:format", "%u", mapper->format_version);
}

/* TAU takes one hwpcprofile a report, so each event has a report of its own. */
static void write_reports(struct mapper *mapper, uint32_t index, size_t event_count, bool is_multi)
{
        const struct document *document = &mapper->profile->documents.items[index];

        vec_each(sampling, &document->samplings) {
                if (sampling->event >= event_count)
                        continue;
                if (is_multi)
                        xml_open(mapper->writer, "hwpcprofilereport");
                write_root_attributes(mapper, "0.1");
                write_execution_info(mapper, *document);
                write_profile(mapper, index, sampling);
                if (is_multi)
                        xml_close(mapper->writer);
        }
}

bool profile_write_mapped(struct profile *profile, const mapped_line_table *lines,
                          size_t event_count, bool joined, FILE *stream, struct error *err)
{
        struct mapper mapper = {profile, .lines = lines, .format_version = PSPROF_FORMAT_FIRST,
                                .diagnostics = &profile->run_diagnostics};
        bool is_multi = joined || profile->documents.count > 1 ||
                        (profile->documents.items[0].samplings.count > 1 && event_count > 1);

        /* Mapping adds nothing, so whoever could read the documents can read the result. */
        vec_each(document, &profile->documents)
                if (document->format_version > mapper.format_version)
                        mapper.format_version = document->format_version;
        mapper.threads =
                table_empty(offsetof(struct thread_use, next_to_try), sizeof(struct thread_use));
        mapper.functions = table_of_keys(char *[2]);
        mapper.writer = xml_writer_create(stream, is_multi ? "multihwpcprofilereport"
                                                           : "hwpcprofilereport");
        if (is_multi)
                write_root_attributes(&mapper, "0.4");
        for (uint32_t i = 0; i < profile->documents.count; i++)
                write_reports(&mapper, i, event_count, is_multi);
        table_deinit(&mapper.threads);
        table_deinit(&mapper.functions);
        return xml_writer_finish(mapper.writer, err);
}
