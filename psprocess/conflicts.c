/* The rules for combining options and operands. */
#include "psprocess/conflicts.h"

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

bool conflicts_check_flags(const struct report_options *options, struct error *err)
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
                {"--", "only", request->selections.count, SHAPES_REPORT},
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

bool conflicts_check_operands(const struct report_options *options, struct error *err)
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
