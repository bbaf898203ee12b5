/* psprocess's command line. */
#ifndef PSPROCESS_OPTIONS_H
#define PSPROCESS_OPTIONS_H

#include "psprocess/format/format.h"
#include "psprocess/read/read.h"

/* Its strings point into argv. */
struct report_options {
        string_vec operands;
        string_vec patterns;
        const char *output;
        const struct format *format; /* NULL with --validate, --extract, and -c alone */
        bool validate;
        bool extract;
        bool diff;
        struct request request;
        struct read_options reading;
};

/* Fills in zeroed options, and refuses those that contradict each other. */
enum cli_result options_parse(struct report_options *options, int argc, char **argv,
                              struct error *err);
void options_deinit(struct report_options *options);

#endif
