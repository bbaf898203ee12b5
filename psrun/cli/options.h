/* What the user asked for. */
#ifndef PSRUN_CLI_OPTIONS_H
#define PSRUN_CLI_OPTIONS_H

#include <signal.h>

#include "psprof/cli.h"
#include "psprof/names.h"
#include "psprof/ranks.h"
#include "psrun/proc/tasks.h"

#define NOT_CHOSEN (-1)

/* A list of words from flags that take A,B,C. */
struct word_list {
        string_vec words;
        struct names storage;
};

struct rank_list {
        const char *text; /* NULL for all ranks */
        rank_set set;
};

typedef VEC(uint64_t) threshold_vec;

/* A number of 0, or a NULL string, was not given. */
struct options {
        char *const *command; /* ends with NULL; NULL if nothing is launched */
        id_vec pids;
        struct word_list names;
        struct rank_list ranks;
        bool children;
        bool all;
        bool off; /* PS_HWPC=off */

        struct word_list events;
        threshold_vec thresholds; /* one for all events, or one for each */
        uint64_t rate_hz;
        int class;  /* an enum sampling_class, or NOT_CHOSEN */
        int domain; /* an enum domain, or NOT_CHOSEN */
        const char *config;
        uint64_t stack_bytes;
        uint64_t heap_interval;
        bool stock_config;
        bool stacks;
        bool wall;
        bool heap;
        bool count;
        bool no_events;         /* the configuration lists none */
        bool events_configured; /* they come from a configuration */
        uint64_t resource_ns;
        uint64_t resource_only_ns;

        uint64_t delay_ns;
        uint64_t duration_ns;
        uint64_t max_samples;
        uint64_t every_ns;
        uint64_t keep;
        sigset_t write_signals;

        const char *output;
        const char *annotation;
        int format;               /* an enum document_format, or NOT_CHOSEN */
        int64_t timeline_samples; /* or NOT_CHOSEN */
        bool per_process;
        bool per_thread;
        bool md5;
        bool no_keep_binaries;
        bool quiet;
        bool report;
};

enum document_format { FORMAT_XML, FORMAT_TEXT };

void options_init(struct options *options);
void options_deinit(struct options *options);

/* Reads the command line, and refuses one that names nothing to measure. */
enum cli_result options_parse(struct options *options, int argc, char **argv, struct error *err);

/* Setters that flags and variables share. */
cli_setter options_set_domain;
cli_setter options_set_format;
cli_setter options_add_threshold;

#endif
