/* Mapped profiles, as TAU's ParaProf and Eclipse PTP load them: a report for each document and
 * event, with its samples by module, file, function and line. */
#include <inttypes.h>
#include <string.h>

#include "psprocess/format/format.h"
#include "psprof/version.h"
#include "psprof/xml_write.h"

#define GENERATOR "psprocess " PSPROF_VERSION

struct mapped_line {
        struct {
                const char *path; /* these four are in the profile's pool */
                const char *build_id;
                const char *file;
                const char *function;
                uint32_t document;
                uint32_t event;
                uint64_t number;
        } key;
        enum module_kind kind;
        enum unknown_cause unknown;
        uint64_t samples;
};

struct thread_use {
        int64_t pid;
        int64_t thread;
        int64_t next_to_try; /* for a later report with this pid and thread */
};

struct mapper {
        struct profile *profile;
        struct xml_writer *writer;
        VEC(struct mapped_line) lines;
        size_t next_line;
        struct table threads;   /* struct thread_use */
        struct table functions; /* of the current report: a name and a file */
        bool remarks_written;
};

static int compare_lines(const void *left, const void *right)
{
        const struct mapped_line *a = left;
        const struct mapped_line *b = right;

        return COMPARE(a->key.document, b->key.document) ?: COMPARE(a->key.event, b->key.event)
               ?: names_compare(a->key.path, b->key.path) ?: names_compare(a->key.build_id, b->key.build_id)
               ?: names_compare(a->key.file, b->key.file) ?: names_compare(a->key.function, b->key.function)
               ?: COMPARE(a->key.number, b->key.number);
}

static void gather_lines(struct mapper *mapper, const struct report *report)
{
        const struct profile *profile = report->profile;
        GUARD(table_deinit) struct table lines;

        table_init(&lines, offsetof(struct mapped_line, kind), sizeof(struct mapped_line));
        vec_each(tally, &profile->tallies) {
                const struct site *site = &profile->sites.items[tally->site];
                const struct module *module = &profile->modules.items[site->module];
                const struct frame *place = site_innermost(profile, site);
                struct mapped_line wanted = {
                        .key = {
                                .path = module->path,
                                .build_id = module->build_id,
                                .file = place->file,
                                .function =
                                        report->function_labels[report_function_of(report, site)],
                                .document = tally->group,
                                .event = tally->event,
                                .number = place->line,
                        }};
                struct mapped_line *line = table_insert(&lines, &wanted, NULL);

                line->samples += tally->weight.samples;
                line->kind = module->kind > line->kind ? module->kind : line->kind;
                line->unknown = site->unknown > line->unknown ? site->unknown : line->unknown;
        }
        if (lines.count)
                memcpy(vec_extend(&mapper->lines, lines.count), lines.entries,
                       lines.count * lines.entry_size);
        vec_sort(&mapper->lines, compare_lines);
}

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

static void write_remarks(struct mapper *mapper)
{
        vec_each(remark, &mapper->profile->remarks) {
                xml_open(mapper->writer, "ps:remark");
                xml_attribute(mapper->writer, "text", remark->text);
                if (remark->unsampled_seconds > 0)
                        xml_attributef(mapper->writer, "unsampled", "%.6f",
                                       remark->unsampled_seconds);
                xml_close(mapper->writer);
        }
        mapper->remarks_written = true;
}

static void write_run(struct mapper *mapper, const struct document *document)
{
        const struct run *run = &mapper->profile->runs.items[document->run];
        struct xml_writer *writer = mapper->writer;

        if (!run->job)
                return;
        xml_open(writer, "ps:run");
        xml_attribute(writer, "job", run->job);
        if (document->rank >= 0)
                xml_attributef(writer, "rank", "%" PRId32, document->rank);
        if (run->rank_count)
                xml_attributef(writer, "ranks", "%" PRId32, run->rank_count);
        xml_attribute(writer, "sampledranks", run->sampled_ranks);
        xml_attribute(writer, "executable", document->executable);
        xml_attributef(writer, "start", "%" PRId64, document->start_epoch);
        xml_attribute(writer, "target", document->target);
        xml_attribute(writer, "ending", ending_words[document->ending]);
        if (document->ending == ENDING_EXITED || document->ending == ENDING_SIGNALED)
                xml_attributef(writer, "status", "%d", document->status);
        vec_each(word, &document->arguments) {
                xml_open(writer, "ps:arg");
                xml_attribute(writer, "value", *word);
                xml_close(writer);
        }
        if (!mapper->remarks_written)
                write_remarks(mapper);
        xml_close(writer);
}

static void write_times(struct xml_writer *writer, const struct document *document,
                        const struct machine *machine)
{
        xml_open(writer, "wallclock");
        xml_attribute(writer, "units", "ticks");
        xml_textf(writer, "%.0f", document->wall_seconds * machine_tick_mhz(machine) * 1e6);
        xml_close(writer);
        if (document->user_seconds < 0)
                return;
        xml_open(writer, "cputime");
        xml_attribute(writer, "units", "seconds");
        xml_elementf(writer, "usertime", "%.6f", document->user_seconds);
        xml_elementf(writer, "systemtime", "%.6f", document->system_seconds);
        xml_close(writer);
}

static void write_origin(struct xml_writer *writer, const struct document *document)
{
        xml_element(writer, "date", document->date);
        xml_element(writer, "hostname", document->host);
        xml_element(writer, "domainname", document->domain_name ?: "(none)");
}

static void write_execution(struct mapper *mapper, const struct document *document)
{
        const struct machine *machine = &mapper->profile->machines.items[document->machine];
        struct xml_writer *writer = mapper->writer;
        int64_t thread = claim_thread(mapper, document);

        xml_open(writer, "executioninfo");
        if (thread != document->thread)
                xml_attributef(writer, "ps:index", "%" PRIu64, (uint64_t)document->thread);
        write_origin(writer, document);
        xml_elementf(writer, "pid", "%" PRId64, document->pid);
        xml_elementf(writer, "thread", "%" PRIu64, (uint64_t)thread);
        xml_element(writer, "username", document->user);
        xml_open(writer, "command");
        xml_attribute(writer, "md5sum", document->md5);
        xml_text(writer, document->command);
        xml_close(writer);
        xml_element(writer, "annotation", document->annotation);
        write_times(writer, document, machine);
        machine_write(machine, writer);
        write_run(mapper, document);
        xml_close(writer);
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
        xml_attribute(writer, "ps:description", event->description);
        xml_attribute(writer, "ps:unit",
                      event->is_wall   ? "wall-ns"
                      : event->is_time ? "cpu-ns"
                                       : "events");
        xml_attribute(writer, "ps:skid", event_skid_words[event->skid]);
        xml_attributef(writer, "ps:interrupts", "%" PRIu64, sampling->interrupts);
        xml_attributef(writer, "ps:lost", "%" PRIu64, sampling->lost);
        xml_close(writer);
        xml_elementf(writer, "period", "%" PRIu64, sampling->period);
}

/* TAU overwrites rows with equal function, file and line, even in different modules. Labels are
 * unique already, but for the "??" that each module may have. */
static void open_function(struct mapper *mapper, const struct mapped_line *line)
{
        const char *key[] = {line->key.function, line->key.file};
        bool added;

        for (table_insert(&mapper->functions, key, &added); !added;
             table_insert(&mapper->functions, key, &added))
                key[0] = names_printf(&mapper->profile->names, "%s (%s)", key[0], line->key.path);
        xml_open(mapper->writer, "function");
        xml_attribute(mapper->writer, "name", key[0]);
        if (key[0] != line->key.function)
                xml_attribute(mapper->writer, "ps:plain", line->key.function);
        if (line->unknown)
                xml_attribute(mapper->writer, "ps:unknown", unknown_cause_words[line->unknown]);
}

/* How many of module, file and function two lines have in common. Either may be NULL. */
static int shared_levels(const struct mapped_line *a, const struct mapped_line *b)
{
        if (!a || !b || a->key.path != b->key.path || a->key.build_id != b->key.build_id)
                return 0;
        if (a->key.file != b->key.file)
                return 1;
        return a->key.function != b->key.function ? 2 : 3;
}

static void write_line(struct mapper *mapper, const struct mapped_line *previous,
                       const struct mapped_line *line, const struct mapped_line *next)
{
        struct xml_writer *writer = mapper->writer;
        int open_levels = shared_levels(previous, line);

        if (open_levels < 1) {
                xml_open(writer, "module");
                xml_attribute(writer, "name", line->key.path);
                if (line->kind != MODULE_FILE)
                        xml_attribute(writer, "ps:kind", module_kind_words[line->kind]);
                xml_attribute(writer, "ps:buildid", line->key.build_id);
        }
        if (open_levels < 2) {
                xml_open(writer, "file");
                xml_attribute(writer, "name", line->key.file ?: "??");
        }
        if (open_levels < 3)
                open_function(mapper, line);
        xml_open(writer, "line");
        xml_attributef(writer, "lineno", "%" PRIu64, line->key.number);
        xml_textf(writer, "%" PRIu64, line->samples);
        for (int level = 3; level >= shared_levels(line, next); level--)
                xml_close(writer);
}

static void write_profile(struct mapper *mapper, uint32_t document, const struct sampling *sampling)
{
        const struct mapped_line *lines = mapper->lines.items;
        size_t first = mapper->next_line;
        size_t end = first;
        uint64_t total = 0;

        for (; end < mapper->lines.count && lines[end].key.document == document &&
               lines[end].key.event == sampling->event;
             end++)
                total += lines[end].samples;
        mapper->next_line = end;

        xml_open(mapper->writer, "hwpcprofile");
        xml_attribute(mapper->writer, "mapper", "binutils");
        write_event(mapper->writer, &mapper->profile->events.items[sampling->event], sampling);
        xml_elementf(mapper->writer, "totalsamples", "%" PRIu64, total);
        table_deinit(&mapper->functions);
        for (size_t i = first; i < end; i++)
                write_line(mapper, i > first ? &lines[i - 1] : NULL, &lines[i],
                           i + 1 < end ? &lines[i + 1] : NULL);
        xml_close(mapper->writer);
}

static void write_root_attributes(struct xml_writer *writer, const char *version)
{
        xml_attribute(writer, "version", version);
        xml_attribute(writer, "generator", GENERATOR);
        xml_attributef(writer, "ps:format", "%d", PSPROF_FORMAT_VERSION);
}

/* TAU takes one hwpcprofile a report, so each event has a report of its own. */
static void write_reports(struct mapper *mapper, uint32_t index, bool is_multi)
{
        const struct document *document = &mapper->profile->documents.items[index];

        vec_each(sampling, &document->samplings) {
                if (is_multi)
                        xml_open(mapper->writer, "hwpcprofilereport");
                write_root_attributes(mapper->writer, "0.1");
                write_origin(mapper->writer, document);
                xml_element(mapper->writer, "username", document->user);
                write_execution(mapper, document);
                write_profile(mapper, index, sampling);
                if (is_multi)
                        xml_close(mapper->writer);
        }
}

static bool write_xml(const struct report *report, FILE *stream, struct error *err)
{
        struct profile *profile = report->profile;
        struct mapper mapper = {.profile = profile};
        bool is_multi = report->request->combine || profile->documents.count > 1 ||
                        profile->documents.items[0].samplings.count > 1;

        table_init(&mapper.threads, offsetof(struct thread_use, next_to_try),
                   sizeof(struct thread_use));
        table_init(&mapper.functions, sizeof(char *[2]), sizeof(char *[2]));
        gather_lines(&mapper, report);
        mapper.writer = xml_writer_create(stream, is_multi ? "multihwpcprofilereport"
                                                           : "hwpcprofilereport");
        if (is_multi)
                write_root_attributes(mapper.writer, "0.4");
        for (uint32_t i = 0; i < profile->documents.count; i++)
                write_reports(&mapper, i, is_multi);
        vec_deinit(&mapper.lines);
        table_deinit(&mapper.threads);
        table_deinit(&mapper.functions);
        return xml_writer_finish(mapper.writer, err);
}

/* It needs a profile that was read with SPLIT_DOCUMENT. */
const struct format xml_format = {.name = "xml", .write = write_xml};
