/* Reading documents into a profile. */
#ifndef PSPROCESS_READ_READ_H
#define PSPROCESS_READ_READ_H

#include <stdio.h>

#include "psprof/profile.h"
#include "psprof/read_limits.h"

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

/* The timed samples that each of so many documents keeps, unless a report needs them all. */
static inline size_t read_timed_samples(size_t documents)
{
        const size_t in_all = 600000, few = 16;

        return documents > in_all / few ? few : in_all / (documents ?: 1);
}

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
        bool keeps_going;          /* past files that cannot be read */
        bool is_base;              /* of a comparison, which an error that names no file says */
        bool for_pack;             /* documents keep their tasks and remarks */
        struct packed_part part;   /* that the files are, unless its part_count is 0 */
};

/* If so, the samples have no OWNER_LABELS yet, and the spool has each document's own. */
static inline bool read_spools(const struct read_options *options)
{
        return (options->labels & ACTIVITY_LABELS) == ACTIVITY_LABELS;
}

/* Parses --only's KEY=VALUE. The filter points into text. */
bool filter_parse(const char *text, struct filter *filter, struct error *err);

/* Appends the files that an operand stands for: itself, "-", or a folder's documents by name.
 * With is_pattern, the operand is expanded first. The strings go into names. */
bool read_list_files(const char *operand, bool is_pattern, struct names *names, string_vec *files,
                     struct error *err);

/* Leaves in files the share of the part with that number and part_count, and fills in the rest. */
void read_take_part(string_vec *files, struct packed_part *part);

/* Validates and merges the files into a new profile. The result is the same in any order. */
bool read_documents(const string_vec *files, const struct read_options *options,
                    struct profile *profile, struct error *err);

/* Checks one file, or "-", against the schemas, and that its indexes and totals hold. */
bool read_validate(const char *file, struct error *err);

/* Joins whole reports into a multi form; splits multi forms into files in the current folder. */
bool read_combine(const string_vec *files, FILE *stream, struct error *err);
bool read_extract(const string_vec *files, struct error *err);

#endif
