/* The output formats. */
#ifndef PSPROCESS_FORMAT_FORMAT_H
#define PSPROCESS_FORMAT_FORMAT_H

#include <stdio.h>

#include "psprocess/view/report.h"

/* What a format wants beyond the summaries. */
enum format_needs {
        NEEDS_TREE = 1 << 0,
        NEEDS_INLINE_CHAINS = 1 << 1,
        NEEDS_BALANCE = 1 << 2,  /* across ranks or threads, even without --by */
        NEEDS_LISTINGS = 1 << 3, /* of the hottest functions */
        NEEDS_FINDINGS = 1 << 4,
};

/* The views that a format has a place for. */
enum format_views {
        SHOWS_GROUPS = 1 << 0,     /* --by */
        SHOWS_BREAKDOWNS = 1 << 1, /* --callers, --unknown */
        SHOWS_TREE = 1 << 2,
        SHOWS_CODE = 1 << 3, /* --source, --disasm, --stalls */
        SHOWS_ALL = SHOWS_GROUPS | SHOWS_BREAKDOWNS | SHOWS_TREE | SHOWS_CODE,
};

struct format {
        const char *name;
        unsigned needs;
        unsigned views;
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

/* By name, in any letter case; else NULL and an error that lists the names. */
const struct format *format_find(const char *name, struct error *err);

#endif
