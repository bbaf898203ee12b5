/* Reading documents into a profile. */
#ifndef PSPROCESS_READ_READ_H
#define PSPROCESS_READ_READ_H

#include <stdio.h>

#include "psprof/profile.h"

/* Beside those of xml_read.h. */
#define READ_STACK_DEPTH_MAX 100000
#define READ_CALLS_MAX 20000000 /* in one report */
#define READ_SAMPLED_EVENTS_MAX 64
#define READ_COUNTED_EVENTS_MAX 4096

enum filter_key {
        FILTER_RANK,
        FILTER_THREAD,
        FILTER_PROCESS,
        FILTER_HOST,
        FILTER_PROGRAM,
        FILTER_MODULE, /* those before it are of tasks */
        FILTER_STATE,
        FILTER_ACTIVITY, /* from here on they are not for the reader, since they take names */
        FILTER_FILE,     /* these three are in the order of their labels */
        FILTER_LOCK,
        FILTER_HOLDING,
};

/* A sample is kept if, for each key that is used, it matches one of the filters with that key. */
struct filter {
        enum filter_key key;
        const char *value;
};

/* The most timed samples that a profile keeps, unless it needs them all. */
#define READ_TIMED_SAMPLES 600000

enum kept_times {
        TIMES_FOR_JOINING, /* of documents with stacks and several threads, thinned to that */
        TIMES_THINNED,     /* of all documents */
        TIMES_ALL,
};

struct read_options {
        /* LABEL_BITs. Other labels are dropped, so that memory follows the distinct stacks. */
        unsigned labels;
        bool splits_ranks; /* the user asked for them, so it is worth a note if there are none */
        /* If set, documents of different operands are of different runs, whatever their job. Only
         * the ranks of one job may be given file by file. */
        const string_vec *runs;
        VEC(struct filter) filters;
        enum kept_times times;
        const char *leading_event; /* NAME or NAME:DOMAIN, or NULL */
};

/* Parses --only's KEY=VALUE. The filter points into text. */
bool filter_parse(const char *text, struct filter *filter, struct error *err);

/* Appends the files that an operand stands for: itself, "-", or a folder's documents by name.
 * With is_pattern, the operand is expanded first. The strings go into names. */
bool read_list_files(const char *operand, bool is_pattern, struct names *names, string_vec *files,
                     struct error *err);

/* Validates and merges the files into a new profile. The result is the same in any order. */
bool read_documents(const string_vec *files, const struct read_options *options,
                    struct profile *profile, struct error *err);

/* Checks one file, or "-", against the schemas, and that its indexes and totals hold. */
bool read_validate(const char *file, struct error *err);

/* Joins whole reports into a multi form; splits multi forms into files in the current folder. */
bool read_combine(const string_vec *files, FILE *stream, struct error *err);
bool read_extract(const string_vec *files, struct error *err);

#endif
