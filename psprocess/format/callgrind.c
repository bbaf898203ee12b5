/* Callgrind's format, for KCachegrind and callgrind_annotate. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "psprocess/format/format.h"
#include "psprocess/view/numbering.h"
#include "psprof/text.h"
#include "psprof/version.h"

/* A site's own samples, or those of its calls to one function. */
struct cost {
        uint32_t site;   /* by number */
        uint32_t callee; /* by number, or NO_INDEX for its own */
        struct weight weights[];
};

enum name_kind { NAME_OBJECT, NAME_FILE, NAME_FUNCTION, NAME_KIND_COUNT };

struct callgrind {
        const struct report *report;
        const struct profile *profile;
        FILE *stream;
        struct numberings numbers;
        struct table costs;
        struct table names[NAME_KIND_COUNT]; /* those written so far */
        const char **home_files;             /* by function number */
};

static void callgrind_deinit(struct callgrind *out)
{
        numberings_deinit(&out->numbers);
        table_deinit(&out->costs);
        for (int kind = 0; kind < NAME_KIND_COUNT; kind++)
                table_deinit(&out->names[kind]);
        free(out->home_files);
}

static struct cost *cost_of(struct callgrind *out, uint32_t site, uint32_t callee)
{
        uint32_t key[] = {number_of(&out->numbers.sites, site), callee};

        return table_insert(&out->costs, key, NULL);
}

/* The cost of caller's call that leads to site. Readers add up the calls into a function, so
 * there is none (NULL) where the function is on the stack already: recursion counts once. */
static struct cost *cost_of_call(struct callgrind *out, uint32_t caller, uint32_t site)
{
        const struct call *calls = out->profile->calls.items;
        uint32_t callee = number_of_holder(&out->numbers, out->profile, site);

        if (caller == NO_INDEX)
                return NULL;
        for (uint32_t call = caller; call != NO_INDEX; call = calls[call].parent)
                if (number_of_holder(&out->numbers, out->profile, calls[call].site) == callee)
                        return NULL;
        return cost_of(out, calls[caller].site, callee);
}

static void gather_costs(struct callgrind *out)
{
        const struct profile *profile = out->profile;
        size_t events = profile->events.count;
        AUTO_FREE struct weight *below =
                alloc_zeroed(profile->calls.count * events, sizeof(*below));

        vec_each(tally, &profile->tallies) {
                struct cost *cost = cost_of_call(out, tally->caller, tally->site);

                if (cost)
                        weight_add(&cost->weights[tally->event], tally->weight);
                weight_add(&cost_of(out, tally->site, NO_INDEX)->weights[tally->event],
                           tally->weight);
                if (tally->caller != NO_INDEX)
                        weight_add(&below[tally->caller * events + tally->event], tally->weight);
        }
        for (size_t i = profile->calls.count; i-- > 0;) {
                const struct call *call = &profile->calls.items[i];
                const struct weight *weights = &below[i * events];

                if (call->parent == NO_INDEX || weights_are_empty(out->report, weights))
                        continue;

                struct cost *cost = cost_of_call(out, call->parent, call->site);

                if (cost)
                        weights_add(out->report, cost->weights, weights);
                weights_add(out->report, &below[call->parent * events], weights);
        }
}

static const struct function *function_numbered(const struct callgrind *out, uint32_t number)
{
        return &out->profile->functions.items[out->numbers.functions.index_of[number]];
}

/* The file under which each function is listed: that of its first address with a line. */
static void find_home_files(struct callgrind *out)
{
        const struct numbering *sites = &out->numbers.sites;

        out->home_files = alloc_zeroed(out->numbers.functions.count, sizeof(*out->home_files));
        for (uint32_t i = 0; i < sites->count; i++) {
                uint32_t index = sites->index_of[i];
                const struct site *site = &out->profile->sites.items[index];
                const char **home =
                        &out->home_files[number_of_holder(&out->numbers, out->profile, index)];

                if (!*home)
                        *home = site_outermost(out->profile, site)->file;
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
                 out->report->function_labels[out->numbers.functions.index_of[number]]);
}

static void put_weights(const struct callgrind *out, const struct weight *weights)
{
        for (size_t i = 0; i < out->profile->events.count; i++)
                fprintf(out->stream, " %" PRIu64 " %" PRIu64, weights[i].amount,
                        weights[i].samples);
        putc('\n', out->stream);
}

static void put_cost(struct callgrind *out, const struct cost *cost, const struct site *site,
                     uint32_t line)
{
        if (cost->callee != NO_INDEX) {
                const struct function *callee = function_numbered(out, cost->callee);

                put_function(out, cost->callee, true);
                /* Sampling does not count calls, and readers take 0 for no call at all. */
                fprintf(out->stream, "calls=1 0x%" PRIx64 " %" PRIu32 "\n", callee->start,
                        callee->line);
        }
        fprintf(out->stream, "0x%" PRIx64 " %" PRIu32, site->address, line);
        put_weights(out, cost->weights);
}

static int compare_costs(const void *left, const void *right)
{
        const struct cost *a = *(const struct cost *const *)left;
        const struct cost *b = *(const struct cost *const *)right;

        return a->site != b->site ? COMPARE(a->site, b->site) : COMPARE(a->callee, b->callee);
}

static void put_costs(struct callgrind *out)
{
        AUTO_VEC VEC(const struct cost *) sorted = {0};
        uint32_t function = NO_INDEX;
        const char *file = NULL;

        for (size_t i = 0; i < out->costs.count; i++)
                *vec_push(&sorted) = table_at(&out->costs, i);
        vec_sort(&sorted, compare_costs);
        vec_each(cost, &sorted) {
                uint32_t index = out->numbers.sites.index_of[(*cost)->site];
                const struct site *site = &out->profile->sites.items[index];
                /* callgrind_annotate would split a function by the files inlined into it. */
                const struct frame *frame = site_outermost(out->profile, site);

                if (number_of(&out->numbers.functions, frame->function) != function) {
                        function = number_of(&out->numbers.functions, frame->function);
                        file = out->home_files[function];
                        putc('\n', out->stream);
                        put_function(out, function, false);
                }
                if (frame->file && frame->file != file) {
                        file = frame->file;
                        put_name(out, "fi", NAME_FILE, file);
                }
                put_cost(out, *cost, site, frame->line);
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
        vec_each(note, &profile->notes)
                put_header_line(out, "desc: Note: ", *note);
        fputs("positions: instr line\nevents:", out->stream);
        for (size_t i = 0; i < profile->events.count; i++) {
                put_event_name(out, i, profile->events.items[i].is_time ? "_ns" : "");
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
        numberings_init(&out.numbers, report);
        numberings_add_stacks(&out.numbers, report->profile);
        table_init(&out.costs, offsetof(struct cost, weights),
                   sizeof(struct cost) + report->profile->events.count * sizeof(struct weight));
        for (int kind = 0; kind < NAME_KIND_COUNT; kind++)
                table_init(&out.names[kind], sizeof(char *), sizeof(char *));
        gather_costs(&out);
        find_home_files(&out);

        put_header(&out);
        put_costs(&out);
        return true;
}

const struct format callgrind_format = {
        .name = "callgrind",
        .needs = NEEDS_INLINE_CHAINS,
        .holds_notes = true,
        .write = write_callgrind,
};
