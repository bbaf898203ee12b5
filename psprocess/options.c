/* The table of options. */
#include "psprocess/options.h"

#include <math.h>
#include <string.h>

#include "psprocess/conflicts.h"
#include "psprocess/request.h"
#include "psprocess/transform/rules.h"
#include "psprof/number.h"

static bool set_format(void *field, const char *value, struct error *err)
{
        const struct format **format = field;
        const struct format *named = value ? format_find(value, err) : &xml_format;

        if (!named)
                return false;
        if (*format && *format != named)
                return error_set(err, "the format is already %s; give one format", (*format)->name);
        *format = named;
        return true;
}

static bool set_units(void *field, const char *value, struct error *err)
{
        static const char *const units[] = {"samples", "amount", NULL};
        int chosen = cli_choose(value, units, err);

        *(enum units *)field = chosen == 1 ? UNITS_AMOUNT : UNITS_SAMPLES;
        return chosen >= 0;
}

static bool set_line_reader(void *field, const char *value, struct error *err)
{
        static const char *const readers[] = {"libdw", "bfd", NULL};
        int chosen = cli_choose(value, readers, err);

        *(bool *)field = chosen == 1;
        return chosen >= 0;
}

/* "5" or "5%". */
static bool parse_percent(const char *value, double *percent, struct error *err)
{
        AUTO_FREE char *number = alloc_string(value);
        size_t length = strlen(number);

        if (length && number[length - 1] == '%')
                number[length - 1] = '\0';
        return number_parse_real(number, percent, err);
}

static bool set_threshold(void *field, const char *value, struct error *err)
{
        if (!parse_percent(value, field, err))
                return false;
        return *(double *)field <= 100 || error_set(err, "give a percentage from 0 to 100");
}

static bool set_gate(void *field, const char *value, struct error *err)
{
        struct request *request = field;

        request->has_gate = true;
        return parse_percent(value, &request->gate_percent, err);
}

static bool add_filter(void *field, const char *value, struct error *err)
{
        struct report_options *options = field;
        struct filter filter;

        if (!filter_parse(value, &filter, err))
                return false;
        *vec_push(&options->request.selections) = value;
        options->request.has_module_filter |= filter.key == FILTER_MODULE;
        options->request.cuts_stacks |= filter.key >= FILTER_MODULE;
        options->request.cuts_threads |= filter.key == FILTER_THREAD || filter.key >= FILTER_MODULE;
        if (filter.key >= FILTER_FILE) {
                *vec_push(&options->request.wait_filters) =
                        (struct wait_filter){LABEL_FILE + (filter.key - FILTER_FILE), filter.value};
                return true;
        }
        if (filter.key != FILTER_ACTIVITY) {
                *vec_push(&options->reading.filters) = filter;
                return true;
        }

        int activity = activity_find(filter.value, err);

        if (activity >= 0)
                options->request.activities |= 1U << activity;
        return activity >= 0;
}

static bool add_own_code(void *field, const char *value, struct error *err)
{
        struct request *request = field;

        request->own_code = true;
        return !value || cli_add_string(&request->own_folders, value, err);
}

static bool parse_time(const char *value, uint64_t *time_us, struct error *err)
{
        double seconds;

        if (!number_parse_real(value, &seconds, err))
                return error_advise(err, "give seconds from the run's start, such as 1.5");
        *time_us = (uint64_t)fmin(round(seconds * US_PER_SECOND), TIMELINE_US_MAX);
        return true;
}

/* "S", or "BASE,NEW". */
static bool parse_times(struct request *request, const char *value, uint64_t *base_us,
                        uint64_t *current_us, struct error *err)
{
        const char *comma = strchr(value, ',');
        AUTO_FREE char *first = alloc_printf("%.*s", (int)strcspn(value, ","), value);

        request->has_range = true;
        request->has_two_ranges |= comma != NULL;
        return parse_time(first, base_us, err) &&
               parse_time(comma ? comma + 1 : value, current_us, err);
}

static bool set_from(void *field, const char *value, struct error *err)
{
        struct time_range *ranges = ((struct request *)field)->ranges;

        return parse_times(field, value, &ranges[SIDE_BASE].from_us, &ranges[SIDE_CURRENT].from_us,
                           err);
}

static bool set_to(void *field, const char *value, struct error *err)
{
        struct time_range *ranges = ((struct request *)field)->ranges;

        if (!parse_times(field, value, &ranges[SIDE_BASE].to_us, &ranges[SIDE_CURRENT].to_us, err))
                return false;
        return (ranges[SIDE_BASE].to_us && ranges[SIDE_CURRENT].to_us) ||
               error_set(err, "a range that ends at 0 is empty");
}

#define AT(member) offsetof(struct report_options, member)

static const struct cli_option before_views[] = {
        {.help = "Input"},
        {0, "glob", "PATTERN", cli_add_string, AT(patterns),
         "read the files that match a quoted pattern"},
        {0, "keep-going", NULL, cli_set_flag, AT(reading.keeps_going),
         "leave out the files that cannot be read, and name them in the Notes", .since = 1},
        {'e', "executable", "FILE", cli_set_string, AT(request.symbols.executable),
         "the executable, if it has moved"},
        {0, "search-path", "DIR", cli_add_string, AT(request.symbols.search_paths),
         "one more place for binaries and debug files"},
        {0, "source-path", "DIR", cli_add_string, AT(request.source_paths),
         "one more place for source files"},
        {0, "debuginfod", NULL, cli_set_flag, AT(request.symbols.debuginfod),
         "fetch missing debug files from the servers in DEBUGINFOD_URLS"},
        {0, "lines", "READER", set_line_reader, AT(request.symbols.bfd_lines),
         "libdw (the default) or bfd: what reads files, lines and inlined calls", .since = 1},
        {0, "activity-rules", "FILE", cli_add_string, AT(request.activity_rules),
         "more rules for which code belongs to which activity", .since = 1},
        {'m', "metrics", "FILE", cli_add_string, AT(request.metric_files),
         "add these derived metrics to a counting report"},

        {.help = "Filters; all but --from and --to may be repeated"},
        {0, "only", "KEY=VALUE", add_filter, 0,
         "keep one rank, thread, process, program, host, module, activity, state, file, lock, or "
         "the samples holding one",
         .repeats = true},
        {0, "from", "S", set_from, AT(request),
         "keep what follows S seconds into the run; with --diff, BASE,NEW gives each side its own",
         .since = 1},
        {0, "to", "S", set_to, AT(request), "keep what comes before that", .since = 1},
        {0, "focus", "FUNC", cli_add_string, AT(request.focus),
         "keep the stacks that hold this function", .since = 1},
        {0, "ignore", "FUNC", cli_add_string, AT(request.ignore),
         "leave out the stacks that hold it", .since = 1},
        {0, "hide", "FUNC", cli_add_string, AT(request.hide),
         "leave out its frames, and give their samples to the callers", .since = 1},
        {0, "hide-interpreter", NULL, cli_set_flag, AT(request.hide_interpreter),
         "leave out the frames of Python's, Java's or node's own run-time", .since = 1},
        {0, "own-code", "[DIR]", add_own_code, AT(request),
         "count each sample for the innermost frame in your own sources, or in those under DIR",
         .since = 1, .repeats = true},

        {.help = "Output"},
        {'o', "output", "FILE", cli_set_string, AT(output),
         "write to FILE, whole or not at all, instead of standard output"},
        {0, "format", "FORMAT", set_format, AT(format),
         "text (the default), json, csv, html, folded, pprof, callgrind, perf-script or xml"},
        {'x', "xml", NULL, set_format, AT(format),
         "--format xml: a mapped profile, which needs no binaries"},
        {'b', "brief", NULL, cli_set_flag, AT(request.brief), "leave out the machine sections"},
        {'t', "threshold", "PCT", set_threshold, AT(request.min_percent),
         "hide the rows under this share"},
        {0, "top", "N", cli_set_count, AT(request.top), "show at most N rows a table"},
        {0, "units", "UNITS", set_units, AT(request.units),
         "samples, or amount for seconds, events or bytes (default: samples, and sizes for the "
         "heap)"},
        {0, "inline", NULL, cli_set_flag, AT(request.innermost),
         "name the innermost inlined function, not the one that contains it"},
        {0, "short-names", NULL, cli_set_flag, AT(request.short_names),
         "no result types, template arguments or parameters", .since = 1},
        {0, "event", "NAME", cli_set_string, AT(request.event),
         "the event that leads the tables, and that folded and xml write", .since = 1},
        {0, "skid", NULL, cli_set_flag, AT(request.skid),
         "move samples back to the instructions that caused them"},

        {.help = "Views; those that take a FUNC may be repeated"},
};

static const struct cli_option after_views[] = {
        {0, "weak", NULL, cli_set_flag, AT(request.weak),
         "with --scaling, the problem grew with the runs", .since = 1},
        {0, "stall-costs", "FILE", cli_set_string, AT(request.stall_costs),
         "with --stalls, the issue width and the costs of misses"},
        {0, "fail-above", "PCT", set_gate, AT(request),
         "with --diff, exit 3 if the total, the CPU time or a heavy function really grew by more "
         "than PCT"},

        {.help = "Instead of a report"},
        {0, "pack", NULL, cli_set_flag, AT(request.packs),
         "merge the documents into one that needs no binaries; under a launcher, %r in -o packs "
         "this task's share",
         .since = 1},
        {0, "no-sources", NULL, cli_set_flag, AT(request.without_sources),
         "with --pack, leave out the source files", .since = 1},
        {0, "validate", NULL, cli_set_flag, AT(validate),
         "only check the documents against the schemas"},
        {'c', "combine", NULL, cli_set_flag, AT(request.combine), "join the documents into one"},
        {0, "extract", NULL, cli_set_flag, AT(extract),
         "split joined documents into files in the current folder"},
        {0},
};

static bool set_view_flag(void *field, const char *value, struct error *err)
{
        (void)value, (void)err;
        *(const char **)field = "";
        return true;
}

/* The caller frees the result. */
static struct cli_option *list_options(void)
{
        VEC(struct cli_option) table = {0};

        memcpy(vec_extend(&table, ARRAY_COUNT(before_views)), before_views, sizeof(before_views));
        for (size_t i = 0; views[i]; i++) {
                struct cli_option flag = views[i]->flag;

                flag.set = flag.set ?: flag.value ? cli_set_string : set_view_flag;
                flag.offset = flag.set == cli_add_string
                                      ? AT(request.lists) + i * sizeof(string_vec)
                                      : AT(request.arguments) + i * sizeof(char *);
                if (flag.name)
                        *vec_push(&table) = flag;
        }
        memcpy(vec_extend(&table, ARRAY_COUNT(after_views)), after_views, sizeof(after_views));
        return table.items;
}

static const struct cli description = {
        .name = "psprocess",
        .usage = "[options] FILE...",
        .summary =
                "Report on the documents that psrun wrote. A FILE is a document, a gzipped one,\n"
                "a folder of them, or - for standard input. Several are merged.\n"
                "A FUNC is a function's name, FILE:LINE, or a glob such as 'MPI_*'.",
        .closing =
                "Examples:\n"
                "  psprocess --overview results/             why the run is slow, on one screen\n"
                "  psprocess solver.*.xml                    the hot functions and lines\n"
                "  psprocess --tree -t 1 solver.*.xml        the call tree, after psrun -g\n"
                "  psprocess --own-code solver.*.xml         the same by your own lines\n"
                "  psprocess --loops solver.*.xml            what limits the hot loops\n"
                "  psprocess --timeline solver.*.xml         the run over time\n"
                "  psprocess --from 2 --to 5 solver.*.xml    a part of it\n"
                "  psprocess --by rank results/              the balance of an MPI job\n"
                "  psprocess --scaling np1/ np4/ np16/       what grows with the job\n"
                "  psprocess --pack -o run.xml.gz results/   one file to carry home\n"
                "  psprocess --diff old/ new/ --fail-above 5\n"
                "  psprocess --format html -o report.html solver.*.xml\n"
                "\n"
                "Exit status: 0 done, 1 bad input or a failed write, 2 wrong usage,\n"
                "3 --fail-above exceeded.\n",
};

enum cli_result options_parse(struct report_options *options, int argc, char **argv,
                              struct error *err)
{
        AUTO_FREE struct cli_option *table = list_options();
        struct cli cli = description;
        int first_operand;

        cli.options = table;

        enum cli_result result = cli_parse(&cli, argc, argv, options, &first_operand, err);

        if (result != CLI_PROCEED)
                return result;
        for (int i = first_operand; i < argc; i++)
                *vec_push(&options->operands) = argv[i];
        for (size_t i = 0; views[i]; i++)
                vec_each(value, &options->request.lists[i])
                        options->request.arguments[i] = *value;
        options->diff = options->request.arguments[view_index(&comparison_view)];
        if (!conflicts_check_flags(options, err) ||
            !request_choose_functions(&options->request, err) ||
            !conflicts_check_operands(options, err))
                return CLI_WRONG_USAGE;
        if (options->request.packs) {
                options->format = &pack_format;
                options->request.compresses =
                        options->output && text_ends_with(options->output, ".gz");
        }
        if (!options->format && !options->validate && !options->extract &&
            !options->request.combine)
                options->format = &text_format;
        if (options->format)
                request_choose_views(options);
        if (options->request.arguments[view_index(&inverted_view)] &&
            !options->request.is_built[view_index(&tree_view)] &&
            !options->request.is_built[view_index(&whole_tree_view)]) {
                error_set(err, "--inverted needs --tree, or the format folded, json or html");
                return CLI_WRONG_USAGE;
        }
        return CLI_PROCEED;
}

void options_deinit(struct report_options *options)
{
        vec_deinit(&options->operands);
        vec_deinit(&options->patterns);
        for (size_t i = 0; views[i]; i++)
                vec_deinit(&options->request.lists[i]);
        vec_deinit(&options->request.metric_files);
        vec_deinit(&options->request.source_paths);
        vec_deinit(&options->request.activity_rules);
        vec_deinit(&options->request.selections);
        vec_deinit(&options->request.lasting_flags);
        vec_deinit(&options->request.focus);
        vec_deinit(&options->request.ignore);
        vec_deinit(&options->request.hide);
        vec_deinit(&options->request.wait_filters);
        vec_deinit(&options->request.own_folders);
        vec_deinit(&options->reading.filters);
        vec_deinit(&options->request.symbols.search_paths);
}
