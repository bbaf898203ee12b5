/* Callgrind's format, for KCachegrind and callgrind_annotate. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "psprocess/format/format.h"
#include "psprof/text.h"
#include "psprof/version.h"

enum name_kind { NAME_OBJECT, NAME_FILE, NAME_FUNCTION, NAME_KIND_COUNT };

struct callgrind {
        const struct report *report;
        const struct profile *profile;
        FILE *stream;
        struct table names[NAME_KIND_COUNT]; /* those written so far */
        const char **home_files;             /* by function number */
};

static void callgrind_deinit(struct callgrind *out)
{
        for (int kind = 0; kind < NAME_KIND_COUNT; kind++)
                table_deinit(&out->names[kind]);
        free(out->home_files);
}

static const struct function *function_numbered(const struct callgrind *out, uint32_t number)
{
        return &out->profile->functions.items[out->report->numbers.functions.index_of[number]];
}

/* The file under which each function is listed: that of its first address with a line. */
static void find_home_files(struct callgrind *out)
{
        const struct numbering *locations = &out->report->numbers.locations;

        out->home_files =
                alloc_zeroed(out->report->numbers.functions.count, sizeof(*out->home_files));
        for (uint32_t i = 0; i < locations->count; i++) {
                uint32_t index = locations->index_of[i];
                const struct location *location = &out->profile->locations.items[index];
                const char **home = &out->home_files[number_of_holder(&out->report->numbers,
                                                                      out->profile, index)];

                if (!*home)
                        *home = outermost_frame(out->profile, location)->file;
        }
}

/* A name is spelt out once, and is a number after that. */
static void put_name(struct callgrind *out, const char *key, enum name_kind kind, const char *name)
{
        bool added;
        const void *entry = table_insert(&out->names[kind], &name, &added);

        fprintf(out->stream, "%s=(%" PRIu32 ")", key, table_index_of(&out->names[kind], entry) + 1);
        if (added) {
                putc(' ', out->stream);
                text_put_printable(out->stream, name && *name ? name : "???");
        }
        putc('\n', out->stream);
}

static void put_function(struct callgrind *out, uint32_t number, bool is_callee)
{
        uint32_t module = function_numbered(out, number)->module;

        put_name(out, is_callee ? "cob" : "ob", NAME_OBJECT,
                 module == NO_INDEX ? NULL : out->profile->modules.items[module].path);
        put_name(out, is_callee ? "cfi" : "fl", NAME_FILE, out->home_files[number]);
        put_name(out, is_callee ? "cfn" : "fn", NAME_FUNCTION,
                 out->report->function_labels[out->report->numbers.functions.index_of[number]]);
}

static void put_weights(const struct callgrind *out, const struct weight *weights)
{
        for (size_t i = 0; i < out->profile->events.count; i++)
                fprintf(out->stream, " %" PRIu64 " %" PRIu64, weights[i].amount,
                        weights[i].samples);
        putc('\n', out->stream);
}

static void put_cost(struct callgrind *out, const struct call_cost *cost,
                     const struct location *location, uint32_t line)
{
        if (cost->callee != NO_INDEX) {
                const struct function *callee = function_numbered(out, cost->callee);

                put_function(out, cost->callee, true);
                /* Sampling does not count calls, and readers take 0 for no call at all. */
                fprintf(out->stream, "calls=1 0x%" PRIx64 " %" PRIu32 "\n", callee->start,
                        callee->line);
        }
        fprintf(out->stream, "0x%" PRIx64 " %" PRIu32, location->address, line);
        put_weights(out, cost->weights);
}

static void put_costs(struct callgrind *out)
{
        uint32_t function = NO_INDEX;
        const char *file = NULL;

        vec_each(cost, &out->report->call_costs) {
                uint32_t index = out->report->numbers.locations.index_of[cost->location];
                const struct location *location = &out->profile->locations.items[index];
                /* callgrind_annotate would split a function by the files inlined into it. */
                const struct frame *frame = outermost_frame(out->profile, location);

                if (number_of(&out->report->numbers.functions, frame->function) != function) {
                        function = number_of(&out->report->numbers.functions, frame->function);
                        file = out->home_files[function];
                        putc('\n', out->stream);
                        put_function(out, function, false);
                }
                if (frame->file && frame->file != file) {
                        file = frame->file;
                        put_name(out, "fi", NAME_FILE, file);
                }
                put_cost(out, cost, location, frame->line);
        }
}

/* An event's name is one word of letters and digits. */
static void put_event_name(const struct callgrind *out, size_t event, const char *suffix)
{
        putc(' ', out->stream);
        for (const char *c = out->report->event_labels[event]; *c; c++)
                putc(isalnum((unsigned char)*c) ? *c : '_', out->stream);
        fputs(suffix, out->stream);
}

static void put_header_line(const struct callgrind *out, const char *key, const char *text)
{
        fputs(key, out->stream);
        text_put_printable(out->stream, text);
        putc('\n', out->stream);
}

static void put_header(const struct callgrind *out)
{
        const struct profile *profile = out->profile;

        fputs("# callgrind format\nversion: 1\ncreator: psprocess " PSPROF_VERSION "\n",
              out->stream);
        if (profile->documents.count > 0 && profile->documents.items[0].command_line)
                put_header_line(out, "cmd: ", profile->documents.items[0].command_line);
        vec_each(note, &profile->diagnostics)
                put_header_line(out, "desc: Note: ", note->text);
        fputs("positions: instr line\nevents:", out->stream);
        for (size_t i = 0; i < profile->events.count; i++) {
                put_event_name(out, i, event_is_time(&profile->events.items[i]) ? "_ns" : "");
                put_event_name(out, i, "_samples");
        }
        fputs("\nsummary:", out->stream);
        put_weights(out, out->report->totals);
}

static bool write_callgrind(const struct report *report, FILE *stream, struct error *err)
{
        GUARD(callgrind_deinit)
        struct callgrind out = {.report = report, .profile = report->profile, .stream = stream};

        (void)err;
        for (int kind = 0; kind < NAME_KIND_COUNT; kind++)
                out.names[kind] = table_of_keys(char *);
        find_home_files(&out);

        put_header(&out);
        put_costs(&out);
        return true;
}

const struct format callgrind_format = {
        .name = "callgrind",
        .includes = {&call_graph_view},
        .holds_notes = true,
        .write = write_callgrind,
};
