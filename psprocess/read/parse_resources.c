/* PerfSuite's resourcereport, which becomes a counting document without counts. The schema lets it
 * hold any elements, so their values are checked here. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "psprocess/read/parser.h"
#include "psprof/number.h"
#include "psprof/text.h"

#define MEMORY_KB_MAX 1e18

static bool close_process_id(struct parser *parser, const char *text)
{
        struct document *document = parser->report.document;
        uint64_t pid;

        if (!parse_count(parser, "pid", text, &pid))
                return false;
        document->pid = document->tasks.items[WHOLE_TASK].pid = (uint32_t)pid;
        return pid <= UINT32_MAX || error_set(parser->err, "the pid is past 2^32 - 1");
}

static bool close_program(struct parser *parser, const char *text)
{
        struct document *document = parser->report.document;

        document->command = document->command_line = parser_intern(parser, text);
        return true;
}

static bool open_exit_code(struct parser *parser, const struct xml_tag *tag)
{
        const char *type = attribute_token(parser, tag, "type") ?: "exit";

        parser->report.document->ending = text_starts_with(type, "exit")  ? ENDING_EXITED
                                          : text_starts_with(type, "sig") ? ENDING_SIGNALED
                                                                          : ENDING_UNSTATED;
        return true;
}

static bool close_exit_code(struct parser *parser, const char *text)
{
        uint64_t status;

        if (!parse_count(parser, "exitcode", text, &status))
                return false;
        parser->report.document->status = (uint8_t)status;
        return status <= UINT8_MAX || error_set(parser->err, "the exitcode is past 255");
}

static bool open_memory(struct parser *parser, const struct xml_tag *tag)
{
        const char *units = attribute_token(parser, tag, "units") ?: "MB";

        parser->unit_kb = strcasecmp(units, "KB") == 0   ? 1
                          : strcasecmp(units, "MB") == 0 ? 1024
                                                         : 0;
        return parser->unit_kb ||
               error_set(parser->err, "<%s> is in '%s'; give KB or MB", tag->name, units);
}

static bool close_memory(struct parser *parser, const char *text, uint64_t *kb)
{
        double amount;

        if (!number_parse_real(text, &amount, parser->err))
                return error_wrap(parser->err, "an amount of memory");
        *kb = (uint64_t)fmin(round(amount * parser->unit_kb), MEMORY_KB_MAX);
        parser->report.document->resources.present = true;
        return true;
}

static bool close_resident(struct parser *parser, const char *text)
{
        return close_memory(parser, text, &parser->report.document->resources.peak_resident_kb);
}

static bool close_virtual(struct parser *parser, const char *text)
{
        return close_memory(parser, text, &parser->report.document->resources.peak_virtual_kb);
}

const struct element_reader resource_elements[] = {
        {"pid", NULL, close_process_id},
        {"starttime", NULL, parse_date},
        {"hostname", .text_at = offsetof(struct document, host)},
        {"username", .text_at = offsetof(struct document, user)},
        {"command", NULL, close_program},
        {"exitcode", open_exit_code, close_exit_code},
        {"maxrss", open_memory, close_resident},
        {"maxvm", open_memory, close_virtual},
        {0},
};
