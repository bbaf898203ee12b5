/* The output formats. */
#ifndef PSPROCESS_FORMAT_FORMAT_H
#define PSPROCESS_FORMAT_FORMAT_H

#include <stdio.h>

#include "psprocess/view/report.h"

struct format {
        const char *name;
        const struct view *includes[12]; /* the views that it prints unasked */
        unsigned shows;                  /* the report_parts that it has a place for */
        bool takes_counts;
        bool takes_comparison;
        bool holds_notes; /* else they go to standard error */
        /* The caller checks the stream for failed writes. */
        bool (*write)(const struct report *report, FILE *stream, struct error *err);
};

extern const struct format text_format;
extern const struct format json_format;
extern const struct format csv_format;
extern const struct format html_format;
extern const struct format folded_format;
extern const struct format pprof_format;
extern const struct format callgrind_format;
extern const struct format xml_format;
extern const struct format perf_script_format;
extern const struct format pack_format; /* has its own flag, and no name for --format */

/* By name, in any letter case; else NULL and an error that lists the names. */
const struct format *format_find(const char *name, struct error *err);

#endif
