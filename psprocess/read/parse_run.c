/* Parsing what a report says of its run: who ran what, where, and in which threads. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "psprocess/read/parser.h"
#include "psprof/ranks.h"
#include "psprof/text.h"

#define START_EPOCH_MAX 1e15

static bool keep_text(struct parser *parser, const char **field, const char *text)
{
        *field = parser_intern(parser, text);
        return true;
}

bool parse_date(struct parser *parser, const char *text)
{
        struct document *document = parser->report.document;
        AUTO_FREE char *plain = alloc_string(text);
        struct tm date = {0};

        /* A date has no bytes beyond ASCII, but those of a no-break space. */
        for (char *byte = plain; *byte; byte++)
                if (!isascii(*byte))
                        *byte = ' ';
        document->written_epoch = strptime(plain, "%a %b %d %T %Y", &date) ? timegm(&date) : 0;
        document->start_epoch = document->written_epoch;
        return keep_text(parser, &document->date, text);
}

/* What came before it told of the mapping, not of the run. */
static bool open_execution(struct parser *parser, const struct xml_tag *tag)
{
        struct document *document = parser->report.document;

        document->domain_name = NULL;
        document->thread = (int64_t)attribute_count(tag, "ps:index", UINT64_MAX);
        parser->has_thread_index = xml_tag_attribute(tag, "ps:index");
        return true;
}

static bool close_pid(struct parser *parser, const char *text)
{
        parser->report.document->pid = strtoll(text, NULL, 10);
        return true;
}

static bool close_thread(struct parser *parser, const char *text)
{
        if (!parser->has_thread_index)
                parser->report.document->thread = (int64_t)strtoull(text, NULL, 10);
        parser->has_thread_index = false;
        return true;
}

static bool open_command(struct parser *parser, const struct xml_tag *tag)
{
        parser->report.document->md5 = attribute_token(parser, tag, "md5sum");
        return true;
}

static bool close_command(struct parser *parser, const char *text)
{
        struct document *document = parser->report.document;
        struct task *whole = &document->tasks.items[WHOLE_TASK];

        keep_text(parser, &document->command, text);
        document->command_line = document->command;
        whole->pid = (uint32_t)document->pid;
        whole->number = (uint64_t)document->thread;
        return keep_text(parser, &whole->program, text_base_name(text));
}

static bool close_wall_clock(struct parser *parser, const char *text)
{
        parser->wall_ticks = strtoull(text, NULL, 10);
        return true;
}

static bool keep_cpu_seconds(struct parser *parser, double *field, const char *text)
{
        if (parser->report.document->format_version)
                *field = strtod(text, NULL);
        return true;
}

static bool close_user_time(struct parser *parser, const char *text)
{
        return keep_cpu_seconds(parser, &parser->report.document->user_seconds, text);
}

static bool close_system_time(struct parser *parser, const char *text)
{
        return keep_cpu_seconds(parser, &parser->report.document->system_seconds, text);
}

static bool read_ranks(struct parser *parser, const struct xml_tag *tag)
{
        struct run *run = parser->report.profile.runs.items;
        uint64_t rank = attribute_count(tag, "rank", 0);
        uint64_t rank_count = attribute_count(tag, "ranks", 0);
        AUTO_VEC rank_set sampled = {0};

        if (rank >= INT32_MAX || rank_count > INT32_MAX)
                return error_set(parser->err, "the job is past the limit of 2^31 - 1 ranks");
        parser->report.document->rank = xml_tag_attribute(tag, "rank") ? (int32_t)rank : -1;
        run->rank_count = (int32_t)rank_count;
        run->sampled_ranks = attribute_token(parser, tag, "sampledranks");
        if (run->sampled_ranks && !ranks_parse(run->sampled_ranks, &sampled, parser->err))
                return error_wrap(parser->err, "sampledranks");
        return true;
}

static bool open_run(struct parser *parser, const struct xml_tag *tag)
{
        struct document *document = parser->report.document;
        double start = fmin(attribute_real(tag, "start", 0), START_EPOCH_MAX);

        parser->report.profile.runs.items[0].job = attribute_string(parser, tag, "job");
        document->executable = attribute_string(parser, tag, "executable");
        document->start_epoch = start < START_EPOCH_MAX ? (int64_t)start : 0;
        document->start_microseconds =
                (uint32_t)fmin(round(fmod(start, 1) * US_PER_SECOND), US_PER_SECOND - 1);
        document->target = attribute_choice(parser, tag, "target", run_target_words, 0);
        document->ending = attribute_choice(parser, tag, "ending", ending_words, 0);
        document->status = (int)attribute_count(tag, "status", 0);
        return read_ranks(parser, tag);
}

static bool close_run(struct parser *parser, const char *text)
{
        struct document *document = parser->report.document;
        AUTO_VEC text_buffer line = {0};

        (void)text;
        vec_each(word, &document->arguments) {
                if (line.count)
                        text_append(&line, " ", 1);
                text_append_shell_word(&line, *word);
        }
        return !line.count || keep_text(parser, &document->command_line, text_string(&line));
}

static bool open_argument(struct parser *parser, const struct xml_tag *tag)
{
        *vec_push(&parser->report.document->arguments) = attribute_string(parser, tag, "value");
        return true;
}

static bool open_usage(struct parser *parser, const struct xml_tag *tag)
{
        parser->report.document->resources = (struct resources){
                .present = true,
                .peak_resident_kb = attribute_count(tag, "residentkb", 0),
                .peak_virtual_kb = attribute_count(tag, "virtualkb", 0),
                .minor_faults = attribute_count(tag, "minorfaults", 0),
                .major_faults = attribute_count(tag, "majorfaults", 0),
                .mean_load = attribute_real(tag, "meanload", 0),
                .peak_load = attribute_real(tag, "peakload", 0),
        };
        return true;
}

static bool open_remark(struct parser *parser, const struct xml_tag *tag)
{
        parser->diagnostic = (struct diagnostic){
                .text = attribute_string(parser, tag, "text"),
                .code = attribute_token(parser, tag, "ps:code"),
                .unsampled_seconds = attribute_real(tag, "unsampled", 0),
        };
        parser->detail_count = 0;
        return true;
}

static bool open_detail(struct parser *parser, const struct xml_tag *tag)
{
        if (parser->detail_count < DIAGNOSTIC_ARGUMENTS_MAX)
                parser->diagnostic.arguments[parser->detail_count++] =
                        attribute_string(parser, tag, "value");
        return true;
}

static bool close_remark(struct parser *parser, const char *text)
{
        struct profile *profile = &parser->report.profile;

        (void)text;
        diagnostics_add(&profile->run_diagnostics, &profile->names, parser->diagnostic);
        return true;
}

static struct transfers read_transfers(const struct xml_tag *tag)
{
        return (struct transfers){
                attribute_count(tag, "readbytes", 0), attribute_count(tag, "writtenbytes", 0),
                attribute_count(tag, "reads", 0), attribute_count(tag, "writes", 0)};
}

static bool open_tasks(struct parser *parser, const struct xml_tag *tag)
{
        parser->report.document->transfers = read_transfers(tag);
        return true;
}

static bool open_task(struct parser *parser, const struct xml_tag *tag)
{
        *vec_push(&parser->report.document->tasks) = (struct task){
                .pid = attribute_count(tag, "process", 0),
                .tid = attribute_count(tag, "tid", 0),
                .number = attribute_count(tag, "number", 0),
                .name = attribute_string(parser, tag, "name"),
                .program = attribute_string(parser, tag, "program"),
                .gone = attribute_count(tag, "gone", 0),
                .command_line = attribute_string(parser, tag, "command"),
                .transfers = read_transfers(tag),
        };
        return true;
}

const struct element_reader run_elements[] = {
        {"ps:task", open_task},
        {"ps:tasks", open_tasks},
        {"ps:arg", open_argument},
        {"ps:detail", open_detail},
        {"ps:remark", open_remark, close_remark},
        {"ps:usage", open_usage},
        {"ps:run", open_run, close_run},
        {"executioninfo", open_execution},
        {"date", NULL, parse_date},
        {"hostname", .text_at = offsetof(struct document, host)},
        {"domainname", .text_at = offsetof(struct document, domain_name)},
        {"pid", NULL, close_pid},
        {"thread", NULL, close_thread},
        {"username", .text_at = offsetof(struct document, user)},
        {"command", open_command, close_command},
        {"annotation", .text_at = offsetof(struct document, annotation)},
        {"wallclock", NULL, close_wall_clock},
        {"usertime", NULL, close_user_time},
        {"systemtime", NULL, close_system_time},
        {0},
};
