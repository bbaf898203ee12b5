/* The table of options, and the rules for combining them. */
#include "psprocess/options.h"

#include <math.h>
#include <string.h>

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

/* Options in groups, between which the conflicts are stated. */
enum purpose {
        ONLY_CHECKS = 1 << 0,
        SPLITS_FILES = 1 << 1,
        JOINS_FILES = 1 << 2,
        NAMES_OUTPUT = 1 << 3,
        SHAPES_REPORT = 1 << 4,
        COMPARES = 1 << 5,
        VIEWS_ONE_RUN = 1 << 6,
        VIEWS_EITHER = 1 << 7, /* one run, or a comparison */
        SPLITS_GROUPS = 1 << 8,
        PREPARES_SAMPLES = 1 << 9, /* for a report or a pack */
};

struct option_use {
        const char *prefix;
        const char *name;
        bool used;
        unsigned purpose;
        unsigned excludes;
        unsigned shows; /* the report_parts that the format must have */
};

static bool check_conflicts(const struct report_options *options, struct error *err)
{
        const struct request *request = &options->request;
        const struct format *format = options->format;
        const char *format_name = format ? format->name : "";
        const struct option_use fixed[] = {
                {"--", "validate", options->validate, ONLY_CHECKS, ~0U},
                {"--", "extract", options->extract, SPLITS_FILES, ~0U},
                {"-", "c without -x", request->combine && format != &xml_format, JOINS_FILES,
                 SHAPES_REPORT | PREPARES_SAMPLES | COMPARES | VIEWS_ONE_RUN | VIEWS_EITHER},
                {"--", "pack", request->packs, PREPARES_SAMPLES,
                 SHAPES_REPORT | COMPARES | VIEWS_ONE_RUN | VIEWS_EITHER},
                {"--", "keep-going", options->reading.keeps_going, PREPARES_SAMPLES},
                {"-", "o", options->output, NAMES_OUTPUT},
                {"--format ", format_name, format, SHAPES_REPORT},
                {"--format ", format_name, format && !format->takes_comparison, 0, COMPARES},
                {"--", "only",
                 options->reading.filters.count || request->activities ||
                         request->wait_filters.count,
                 SHAPES_REPORT},
                {"--", "activity-rules", request->activity_rules.count, SHAPES_REPORT},
                {"--", "scaling", request->arguments[view_index(&scaling_view)], 0, SPLITS_GROUPS},
                {"--", "by", request->arguments[view_index(&groups_view)], SPLITS_GROUPS},
                {"--", "lines", request->symbols.bfd_lines, PREPARES_SAMPLES},
                {"--", "skid", request->skid, PREPARES_SAMPLES},
                {"--", "from or --to", request->has_range, SHAPES_REPORT},
                {"--", "focus", request->focus.count, SHAPES_REPORT},
                {"--", "ignore", request->ignore.count, SHAPES_REPORT},
                {"--", "hide", request->hide.count, SHAPES_REPORT},
                {"--", "hide-interpreter", request->hide_interpreter, SHAPES_REPORT},
                {"--", "own-code", request->own_code, SHAPES_REPORT},
                {"--", "short-names", request->short_names, SHAPES_REPORT},
                {"--", "event", request->event, SHAPES_REPORT},
                {"--", "inline", request->innermost && request->packs, SHAPES_REPORT},
                {"-", "m", request->metric_files.count, SHAPES_REPORT, COMPARES},
                {"--", "diff", options->diff, COMPARES, VIEWS_ONE_RUN},
                {"--", "glob", options->patterns.count && options->diff, 0, COMPARES},
        };
        AUTO_VEC VEC(struct option_use) uses = {0};

        for (size_t i = 0; i < ARRAY_COUNT(fixed); i++)
                if (fixed[i].used)
                        *vec_push(&uses) = fixed[i];
        for (size_t i = 0; views[i]; i++)
                if (request->arguments[i] && views[i] != &comparison_view)
                        *vec_push(&uses) = (struct option_use){
                                "--", views[i]->flag.name,
                                true, views[i]->compares ? VIEWS_EITHER : VIEWS_ONE_RUN,
                                0,    views[i]->shows};
        vec_each(a, &uses) {
                if (format && (a->shows & ~format->shows))
                        return error_set(err, "--format %s has no place for %s%s; leave one out",
                                         format_name, a->prefix, a->name);
                vec_each(b, &uses)
                        if (a != b && (a->excludes & b->purpose))
                                return error_set(err, "%s%s does not go with %s%s; leave one out",
                                                 a->prefix, a->name, b->prefix, b->name);
        }
        return true;
}

static bool are_same_names(const string_vec *a, const string_vec *b)
{
        for (size_t i = 0; i < a->count && a->count == b->count; i++)
                if (strcmp(a->items[i], b->items[i]) != 0)
                        return false;
        return a->count == b->count;
}

/* The views of code share one set of listings. */
static bool choose_functions(struct request *request, struct error *err)
{
        for (size_t i = 0; views[i]; i++) {
                const string_vec *names = &request->lists[i];

                if (!names->count ||
                    !(views[i]->shows & (SHOWS_SOURCE | SHOWS_DISASSEMBLY | SHOWS_STALLS)))
                        continue;
                if (request->functions.count && !are_same_names(&request->functions, names))
                        return error_set(err, "--source, --disasm and --stalls show the same "
                                              "functions; give them the same names");
                request->functions = *names;
        }
        return true;
}

static void choose_labels(struct report_options *options)
{
        struct request *request = &options->request;

        if (options->diff)
                request->needs &= ~(NEEDS_ACTIVITIES | NEEDS_TEAMS | NEEDS_TIMES);
        if (request->needs & NEEDS_TEAMS)
                request->needs |= NEEDS_ACTIVITIES | NEEDS_OWN_CODE;
        if (request->activities)
                request->needs |= NEEDS_ACTIVITIES;
        if (request->needs & NEEDS_ACTIVITIES)
                options->reading.labels |= ACTIVITY_LABELS;
        if (request->has_range)
                request->needs |= REFUSES_TIMELESS;
        if (request->needs & (NEEDS_ALL_TIMES | REFUSES_TIMELESS))
                request->needs |= NEEDS_TIMES;
        options->reading.times = request->has_range || request->needs & NEEDS_ALL_TIMES ? TIMES_ALL
                                 : request->needs & NEEDS_TIMES ? TIMES_THINNED
                                                                : TIMES_FOR_JOINING;
        if (request->split)
                options->reading.labels |= LABEL_BIT(request->split);
        options->reading.for_pack = request->packs;
        options->reading.leading_event = request->event;
        options->reading.splits_ranks = request->split == LABEL_RANK;
        if (request->arguments[view_index(&scaling_view)])
                options->reading.runs = &options->operands;
}

static void choose_frames(struct report_options *options)
{
        struct request *request = &options->request;
        bool shows_tree = request->arguments[view_index(&tree_view)];

        request->starts_at_main =
                request->arguments[view_index(&inverted_view)] || (options->diff && shows_tree);
        request->short_names |=
                request->own_code ||
                (options->format == &text_format &&
                 (request->starts_at_main ||
                  (options->diff && request->arguments[view_index(&callers_view)])));
        request->innermost |= request->own_code;
        request->cuts_stacks |= request->focus.count || request->ignore.count;
        request->cuts_threads |= request->cuts_stacks;
        if (request->own_code)
                request->needs |= NEEDS_OWN_CODE;
        request->symbols.inline_chains = request->innermost || request_filters_code(request) ||
                                         request->needs & (NEEDS_INLINE_CHAINS | NEEDS_OWN_CODE);
}

/* Settles which views are built, and what they need of the earlier stages. */
static void choose_views(struct report_options *options)
{
        struct request *request = &options->request;
        const char *by = request->arguments[view_index(&groups_view)];

        for (enum label label = LABEL_NONE + 1; by && label < LABEL_COUNT; label++)
                if (strcmp(by, label_kinds[label].name) == 0)
                        request->split = label;
        request->has_split = by;
        if (options->operands.count == 1 && !options->patterns.count)
                request->operand = options->operands.items[0];
        for (size_t i = 0; i < ARRAY_COUNT(options->format->includes); i++)
                if (options->format->includes[i])
                        request->is_built[view_index(options->format->includes[i])] = true;
        for (size_t i = view_index(NULL); i-- > 0;) {
                request->is_built[i] |= views[i]->always || request->arguments[i];
                if (!request->is_built[i])
                        continue;
                if (views[i]->uses)
                        request->is_built[view_index(views[i]->uses)] = true;
                request->shows |= request->arguments[i] ? views[i]->shows : 0;
                request->needs |= views[i]->needs;
                request->split = request->split ?: views[i]->split;
                options->reading.labels |= views[i]->labels;
        }
        choose_labels(options);
        choose_frames(options);
}

static bool check_operands(const struct report_options *options, struct error *err)
{
        size_t standard_inputs = 0;

        if (options->request.stall_costs && !options->request.arguments[view_index(&stalls_view)])
                return error_set(err, "--stall-costs needs --stalls FUNC");
        if (options->request.without_sources && !options->request.packs)
                return error_set(err, "--no-sources needs --pack");
        if (options->request.weak && !options->request.arguments[view_index(&scaling_view)])
                return error_set(err, "--weak needs --scaling RUN RUN...");
        if (options->request.has_two_ranges && !options->diff)
                return error_set(err, "--from and --to take two times only with --diff; write a "
                                      "fraction with a point");
        for (enum side side = 0; side < SIDE_COUNT; side++)
                if (options->request.ranges[side].to_us &&
                    options->request.ranges[side].to_us <= options->request.ranges[side].from_us)
                        return error_set(err, "--to must be later than --from");
        if (options->request.has_gate && !options->diff)
                return error_set(err, "--fail-above needs a comparison; add --diff BASE NEW");
        if (options->diff && options->operands.count != 2)
                return error_set(err, "--diff takes two operands, BASE and NEW; to compare "
                                      "several runs, put each side's documents in a folder");
        if (!options->operands.count && !options->patterns.count)
                return error_set(err, "no document given; name one that psrun wrote, or see "
                                      "psprocess --help");
        vec_each(operand, &options->operands)
                standard_inputs += strcmp(*operand, "-") == 0;
        return standard_inputs < 2 || error_set(err, "standard input can be read only once");
}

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
        if (!check_conflicts(options, err) || !choose_functions(&options->request, err) ||
            !check_operands(options, err))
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
                choose_views(options);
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
        vec_deinit(&options->request.focus);
        vec_deinit(&options->request.ignore);
        vec_deinit(&options->request.hide);
        vec_deinit(&options->request.wait_filters);
        vec_deinit(&options->request.own_folders);
        vec_deinit(&options->reading.filters);
        vec_deinit(&options->request.symbols.search_paths);
}
