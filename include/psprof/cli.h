/* Command lines, parsed and described from one table of options. */
#ifndef PSPROF_CLI_H
#define PSPROF_CLI_H

#include <stddef.h>

#include "psprof/error.h"

/* Stores an option's value, which is NULL for a flag, in the field at the option's offset. */
typedef bool cli_setter(void *field, const char *value, struct error *err);

cli_setter cli_set_flag;    /* bool */
cli_setter cli_set_string;  /* const char *; refuses an empty one */
cli_setter cli_add_string;  /* string_vec */
cli_setter cli_set_count;   /* uint64_t, 1 or more */
cli_setter cli_set_seconds; /* uint64_t nanoseconds, more than 0 */

/* The index of value among choices, which end with NULL, in any letter case; else -1 and an
 * error that lists them. */
int cli_choose(const char *value, const char *const *choices, struct error *err);

/* A row with no name is a heading in --help. A row of zeroes ends the table. */
struct cli_option {
        char letter; /* or 0 */
        const char *name;
        const char *value; /* "FILE"; "[S]" if it may be left out; NULL for a flag */
        cli_setter *set;
        size_t offset;
        const char *help; /* --help wraps it */
        /* The releases before the first that had it. An abbreviation that fits several options
         * means the oldest, so that a new option breaks no script. */
        unsigned since;
        /* Each value counts, as with cli_add_string. Otherwise the last one does, and a differing
         * earlier one gets a warning. */
        unsigned repeats; /* true or false; a bool would pad every row */
};

struct cli {
        const char *name;
        const char *usage; /* what follows the name */
        const char *summary;
        const struct cli_option *options; /* -h and -V are added */
        const char *closing;              /* examples and exit statuses, printed as they are */
        bool stops_at_operand;            /* the rest is another command's line */
};

enum cli_result {
        CLI_PROCEED,
        CLI_ANSWERED,     /* --help or --version was printed */
        CLI_WRONG_USAGE,  /* err says why */
        CLI_WRITE_FAILED, /* err says why */
};

/* Fills in settings. The operands are argv[*first_operand] onwards. */
enum cli_result cli_parse(const struct cli *cli, int argc, char **argv, void *settings,
                          int *first_operand, struct error *err);

#endif
