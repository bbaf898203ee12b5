/* Parsing a command line with getopt_long, and printing --help, from a table of options. */
#include "psprof/cli.h"

#include <getopt.h>
#include <string.h>

#include "psprof/names.h"
#include "psprof/number.h"
#include "psprof/output.h"
#include "psprof/text.h"
#include "psprof/version.h"

#define HELP_COLUMN 28
#define HELP_WIDTH 80
/* getopt_long gives this plus an option's index for a long option. */
#define LONG_OPTION 256

static const struct cli_option standard_options[] = {
        {.letter = 'h', .name = "help", .help = "print this help"},
        {.letter = 'V', .name = "version", .help = "print the version"},
};

bool cli_set_flag(void *field, const char *value, struct error *err)
{
        (void)value, (void)err;
        *(bool *)field = true;
        return true;
}

bool cli_set_string(void *field, const char *value, struct error *err)
{
        if (!*value)
                return error_set(err, "the value is empty");
        *(const char **)field = value;
        return true;
}

bool cli_add_string(void *field, const char *value, struct error *err)
{
        return cli_set_string(vec_push((string_vec *)field), value, err);
}

bool cli_set_count(void *field, const char *value, struct error *err)
{
        if (!number_parse_count(value, field, err))
                return false;
        return *(uint64_t *)field > 0 || error_set(err, "the value must be 1 or more");
}

bool cli_set_seconds(void *field, const char *value, struct error *err)
{
        double seconds;

        if (!number_parse_real(value, &seconds, err))
                return false;
        if (seconds < 1e-6 || seconds > 1e9)
                return error_set(err, "the seconds must be from 0.000001 to 1e9");
        *(uint64_t *)field = (uint64_t)(seconds * (double)NS_PER_SECOND);
        return true;
}

int cli_choose(const char *value, const char *const *choices, struct error *err)
{
        AUTO_VEC text_buffer list = {0};

        for (int i = 0; choices[i]; i++) {
                if (strcasecmp(value, choices[i]) == 0)
                        return i;
                text_printf(&list, "%s%s",
                            i == 0           ? ""
                            : choices[i + 1] ? ", "
                                             : " or ",
                            choices[i]);
        }
        error_set(err, "'%s' is not one of %s", value, text_string(&list));
        return -1;
}

static bool value_is_optional(const struct cli_option *option)
{
        return option->value && option->value[0] == '[';
}

static void print_wrapped(FILE *stream, const char *words, int column)
{
        while (*words) {
                int length = (int)strcspn(words, " ");

                if (column > HELP_COLUMN && column + 1 + length >= HELP_WIDTH)
                        column = fprintf(stream, "\n%*s", HELP_COLUMN, "") - 1;
                column += fprintf(stream, "%s%.*s", column > HELP_COLUMN ? " " : "", length, words);
                words += length + (words[length] == ' ');
        }
        fputc('\n', stream);
}

static void print_option(FILE *stream, const struct cli_option *option)
{
        if (!option->name) {
                fprintf(stream, "\n%s%s\n", option->help,
                        text_ends_with(option->help, ":") ? "" : ":");
                return;
        }
        int column = option->letter ? fprintf(stream, "  -%c, --%s", option->letter, option->name)
                                    : fprintf(stream, "      --%s", option->name);

        if (value_is_optional(option))
                column += fprintf(stream, "[=%s", option->value + 1);
        else if (option->value)
                column += fprintf(stream, " %s", option->value);
        if (column > HELP_COLUMN - 2) {
                fputc('\n', stream);
                column = 0;
        }
        fprintf(stream, "%*s", HELP_COLUMN - column, "");
        print_wrapped(stream, option->help, HELP_COLUMN);
}

static void print_help(FILE *stream, const struct cli *cli)
{
        fprintf(stream, "Usage: %s %s\n%s\n", cli->name, cli->usage, cli->summary);
        if (cli->options->name)
                fputc('\n', stream);
        for (const struct cli_option *option = cli->options; option->help; option++)
                print_option(stream, option);
        fputc('\n', stream);
        for (size_t i = 0; i < ARRAY_COUNT(standard_options); i++)
                print_option(stream, &standard_options[i]);
        fprintf(stream, "\n%s", cli->closing);
}

static enum cli_result answer(const struct cli *cli, char letter, struct error *err)
{
        GUARD(output_deinit) struct output output = {0};

        if (!output_open(&output, NULL, err))
                return CLI_WRITE_FAILED;
        if (letter == 'h')
                print_help(output.stream, cli);
        else
                fprintf(output.stream, "%s (psprof) %s\n", cli->name, PSPROF_VERSION);
        return output_commit(&output, err) ? CLI_ANSWERED : CLI_WRITE_FAILED;
}

/* The options in the forms that getopt_long wants. */
struct cli_parser {
        VEC(const struct cli_option *) options;
        VEC(struct option) long_options;
        text_buffer letters;
        struct names abbreviations;
        string_vec values; /* the latest of each option, or NULL */
};

static void parser_add(struct cli_parser *parser, const struct cli_option *option)
{
        int colons = !option->value ? 0 : value_is_optional(option) ? 2 : 1;

        *vec_push(&parser->long_options) = (struct option){
                .name = option->name,
                .has_arg = colons == 2 ? optional_argument
                           : colons    ? required_argument
                                       : no_argument,
                .val = LONG_OPTION + (int)parser->options.count,
        };
        *vec_push(&parser->options) = option;
        *vec_push(&parser->values) = NULL;
        if (option->letter)
                text_printf(&parser->letters, "%c%.*s", option->letter, colons, "::");
}

/* Whether newer options, and only those, begin with the first size bytes of the option's name. */
static bool is_contested(const struct cli_parser *parser, const struct cli_option *option,
                         size_t size)
{
        bool contested = false;

        vec_each(other, &parser->options) {
                if (*other == option || strncmp((*other)->name, option->name, size) != 0)
                        continue;
                if ((*other)->since <= option->since || !(*other)->name[size])
                        return false;
                contested = true;
        }
        return contested;
}

/* getopt_long prefers an exact name to any abbreviation. */
static void keep_abbreviations(struct cli_parser *parser)
{
        for (size_t i = 0; i < parser->options.count; i++) {
                struct option kept = parser->long_options.items[i];
                const struct cli_option *option = parser->options.items[i];

                for (size_t size = 1; option->name[size]; size++) {
                        if (!is_contested(parser, option, size))
                                continue;
                        kept.name = names_intern_bytes(&parser->abbreviations, option->name, size);
                        *vec_push(&parser->long_options) = kept;
                }
        }
}

static void parser_init(struct cli_parser *parser, const struct cli *cli)
{
        *parser = (struct cli_parser){0};
        text_printf(&parser->letters, "%s:", cli->stops_at_operand ? "+" : "");
        for (const struct cli_option *option = cli->options; option->help; option++)
                if (option->name)
                        parser_add(parser, option);
        for (size_t i = 0; i < ARRAY_COUNT(standard_options); i++)
                parser_add(parser, &standard_options[i]);
        keep_abbreviations(parser);
        vec_push(&parser->long_options)->name = NULL;
}

static void parser_deinit(struct cli_parser *parser)
{
        vec_deinit(&parser->options);
        vec_deinit(&parser->long_options);
        vec_deinit(&parser->letters);
        vec_deinit(&parser->values);
        names_deinit(&parser->abbreviations);
}

static const struct cli_option *parser_find(const struct cli_parser *parser, int key)
{
        if (key >= LONG_OPTION)
                return parser->options.items[key - LONG_OPTION];
        vec_each(option, &parser->options)
                if (key && (*option)->letter == key)
                        return *option;
        return NULL;
}

static void explain_unknown(const struct cli_parser *parser, const char *word, struct error *err)
{
        AUTO_FREE char *name = alloc_printf("%.*s", (int)strcspn(word + 2, "="), word + 2);
        AUTO_VEC text_buffer fitting = {0};
        const char *nearest = NULL;
        size_t least = 3;

        vec_each(option, &parser->options)
                if (text_starts_with((*option)->name, name))
                        text_printf(&fitting, "%s--%s", fitting.count ? ", " : "", (*option)->name);
        if (*name && strchr(text_string(&fitting), ',')) {
                error_set(err, "option --%s is ambiguous: it may be %s", name,
                          text_string(&fitting));
                return;
        }
        error_set(err, "unknown option --%s", name);
        vec_each(option, &parser->options) {
                const char *known = (*option)->name;
                size_t distance = text_starts_with(known, name) ? 0 : text_distance(name, known);

                if (distance < least) {
                        least = distance;
                        nearest = known;
                }
        }
        if (nearest)
                error_advise(err, "did you mean --%s?", nearest);
}

static void explain(const struct cli_parser *parser, int key, const char *word, struct error *err)
{
        const struct cli_option *option = parser_find(parser, optopt);

        if (option)
                error_set(err, "--%s %s", option->name,
                          key == ':' ? "needs a value" : "takes no value");
        else if (optopt)
                error_set(err, "unknown option -%c", optopt);
        else
                explain_unknown(parser, word, err);
}

/* A script may override its own earlier flag on purpose, so this is no error. */
static void warn_of_replacement(struct cli_parser *parser, const struct cli_option *option,
                                const char *value)
{
        if (option->repeats || option->set == cli_add_string)
                return;
        for (size_t i = 0; i < parser->options.count; i++) {
                const char **earlier = &parser->values.items[i];

                if (parser->options.items[i] != option)
                        continue;
                if (*earlier && names_compare(*earlier, value) != 0)
                        say("--%s takes one value, so '%s' is dropped for the later one",
                            option->name, *earlier);
                *earlier = value;
        }
}

enum cli_result cli_parse(const struct cli *cli, int argc, char **argv, void *settings,
                          int *first_operand, struct error *err)
{
        GUARD(parser_deinit) struct cli_parser parser;
        int key;

        parser_init(&parser, cli);
        optind = 0;
        while ((key = getopt_long(argc, argv, text_string(&parser.letters),
                                  parser.long_options.items, NULL)) != -1) {
                const struct cli_option *option = parser_find(&parser, key);

                if (!option) {
                        explain(&parser, key, argv[optind - 1], err);
                        if (!text_ends_with(err->message, "?"))
                                error_advise(err, "see %s --help", cli->name);
                        return CLI_WRONG_USAGE;
                }
                if (!option->set)
                        return answer(cli, option->letter, err);
                if (!option->set((char *)settings + option->offset, optarg, err)) {
                        error_wrap(err, "--%s", option->name);
                        return CLI_WRONG_USAGE;
                }
                warn_of_replacement(&parser, option, optarg);
        }
        *first_operand = optind;
        return CLI_PROCEED;
}
