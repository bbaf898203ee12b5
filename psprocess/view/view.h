/* Views: each adds one part to a report, from queries. A view is one file that defines its struct,
 * and one row of the table in views.c. One that makes breakdowns or sections shows in every format
 * that has a place for those. */
#ifndef PSPROCESS_VIEW_VIEW_H
#define PSPROCESS_VIEW_VIEW_H

#include "psprocess/symbols/locks.h"
#include "psprof/cli.h"
#include "psprof/heap.h"

struct report;

/* The parts of a report that only some formats have a place for. */
enum report_part {
        SHOWS_GROUPS = 1 << 0,
        SHOWS_BREAKDOWNS = 1 << 1,
        SHOWS_TREE = 1 << 2,
        SHOWS_SOURCE = 1 << 3,
        SHOWS_DISASSEMBLY = 1 << 4,
        SHOWS_STALLS = 1 << 5,
        SHOWS_OVERVIEW = 1 << 6,
        SHOWS_LOOPS = 1 << 7,
        SHOWS_TIMELINE = 1 << 8,
        SHOWS_ALL = (1 << 9) - 1,
};

enum view_need {
        NEEDS_STACKS = 1 << 0,
        NEEDS_INLINE_CHAINS = 1 << 1,
        /* Without a split: the ranks apart if there are several, and else the threads. */
        NEEDS_WORKERS = 1 << 2,
        NEEDS_HOT_CODE = 1 << 3,   /* listings of the hottest functions */
        NEEDS_ACTIVITIES = 1 << 4, /* those labels; a comparison goes without */
        NEEDS_TEAMS = 1 << 5,      /* the same, own code, and the report's analysis of them */
        NEEDS_OWN_CODE = 1 << 6,   /* inline chains, whose frames say if they are the user's */
        NEEDS_TIMES = 1 << 7, /* the timelines that the documents have, thinned if they are many */
        NEEDS_ALL_TIMES = 1 << 8,  /* not thinned further */
        REFUSES_TIMELESS = 1 << 9, /* every document must have one */
};

/* --from and --to. */
struct time_range {
        uint64_t from_us;
        uint64_t to_us; /* 0: the run's end */
};

enum view_subject { OF_SAMPLES, OF_COUNTS, OF_ANY_DOCUMENT };

struct view {
        /* Its setter stores a string, or is cli_add_string. Unnamed if only formats ask for it. */
        struct cli_option flag;
        bool always;
        const struct view *uses; /* another that is built whenever this one is, and before it */
        enum view_subject subject;
        bool compares;    /* it goes with --diff */
        unsigned shows;   /* report_parts */
        unsigned needs;   /* view_needs */
        unsigned labels;  /* the LABEL_BITs that it queries */
        enum label split; /* what its groups are, unless --by says */
        /* argument is the flag's value, or NULL. */
        bool (*build)(struct report *report, const char *argument, struct error *err);
};

/* In the order in which they are built, and ending with NULL. */
extern const struct view *const views[];
#define VIEWS_MAX 64

/* Those that the command line or a format refers to. */
extern const struct view groups_view, stalls_view, comparison_view, whole_tree_view, balance_view,
        hot_code_view, findings_view, frame_changes_view, numbers_view, mapped_lines_view,
        stack_list_view, call_graph_view, activity_view, overview_view, scaling_view, tree_view,
        inverted_view, group_stacks_view, callers_view, loops_view, timed_samples_view, phases_view,
        timeline_view, timed_stacks_view, waits_view, packed_code_view;

/* What the user asked to see. Its strings point into argv. */
struct request {
        const char *arguments[VIEWS_MAX]; /* by row of views: of a flag that was given, or "" */
        string_vec lists[VIEWS_MAX];      /* the same: all the values of a flag that repeats */
        bool is_built[VIEWS_MAX];         /* for its flag, for the format, or always */
        unsigned shows;                   /* of those whose flag was given */
        unsigned needs;                   /* of all that are built */
        bool has_split;                   /* --by */
        enum label split;     /* what the groups are; LABEL_NONE leaves it to NEEDS_WORKERS */
        string_vec functions; /* one of the lists: what --source, --disasm and --stalls name */

        double min_percent; /* -t */
        uint64_t top;       /* 0: no limit */
        bool brief;
        enum units { UNITS_USUAL, UNITS_SAMPLES, UNITS_AMOUNT } units;
        bool innermost; /* --inline */
        bool short_names;
        bool starts_at_main; /* stacks lose the system's frames above it */
        bool own_code;
        bool hide_interpreter;
        string_vec focus, ignore, hide;
        string_vec own_folders;      /* none: all but the system's */
        const char *event;           /* --event */
        struct time_range ranges[2]; /* of a comparison's base, and of the report itself */
        bool has_range;
        bool has_two_ranges;
        bool skid;
        bool combine;                 /* -c */
        bool packs;                   /* --pack */
        bool without_sources;         /* --no-sources */
        bool compresses;              /* the pack's name ends with .gz */
        bool weak;                    /* --weak */
        unsigned activities;          /* a bit for each that --only keeps; 0 for all */
        wait_filter_vec wait_filters; /* of --only */
        bool has_module_filter;
        bool cuts_threads; /* a filter keeps a part of a process's threads, or of their time */
        bool cuts_stacks;  /* a filter keeps a part of a thread's samples, by other than their time
                            */
        /* For the commands that a report suggests: */
        const char *operand;       /* if there is just one */
        string_vec selections;     /* the values of --only */
        text_buffer lasting_flags; /* those that name and shape the samples, but for --only, --event
                                    * and the range; quoted, and each followed by a space */

        string_vec activity_rules;
        struct symbol_options symbols;
        string_vec source_paths;
        string_vec metric_files;
        const char *stall_costs; /* a file, in place of the stock one */
        bool has_gate;
        double gate_percent; /* --fail-above */
};

/* The view's row; for NULL, the number of rows. */
size_t view_index(const struct view *view);

static inline bool request_hides_frames(const struct request *request)
{
        return request->hide.count || request->hide_interpreter || request->own_code;
}

/* The heap's samples differ in weight, so their number says little. */
static inline bool request_shows_amounts(const struct request *request,
                                         const struct sampled_event *event)
{
        return request->units == UNITS_USUAL ? event_is_heap(event)
                                             : request->units == UNITS_AMOUNT;
}

static inline bool request_filters_code(const struct request *request)
{
        return request->focus.count || request->ignore.count || request_hides_frames(request);
}

/* For a request that leaves samples out: a flag that does. */
static inline const char *request_cutting_flag(const struct request *request)
{
        return request->focus.count ? "--focus" : request->ignore.count ? "--ignore" : "--only";
}

/* Whether a view takes the place of the four summaries in text. */
static inline bool request_has_view(const struct request *request)
{
        return request->shows & ~(SHOWS_GROUPS | SHOWS_OVERVIEW);
}

#endif
