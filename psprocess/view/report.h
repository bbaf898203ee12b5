/* The report: what the views make of a profile, and all that a format may print. */
#ifndef PSPROCESS_VIEW_REPORT_H
#define PSPROCESS_VIEW_REPORT_H

#include "psprocess/code/listing.h"
#include "psprocess/query/query.h"
#include "psprocess/view/counts.h"
#include "psprocess/view/figures.h"
#include "psprocess/view/heap.h"
#include "psprocess/view/hot_loop.h"
#include "psprocess/view/numbering.h"
#include "psprocess/view/parallel.h"
#include "psprocess/view/timeline.h"
#include "psprocess/view/view.h"
#include "psprof/profile_write.h"

/* Every array of weights has one for each of the profile's events. A row's label is its text, in
 * raw bytes, which a format escapes in its own way. */

#define OTHER_LABEL "(other)"
#define TOTAL_LABEL "(total)"

enum summary_kind { SUMMARY_MODULE, SUMMARY_FILE, SUMMARY_FUNCTION, SUMMARY_LINE, SUMMARY_COUNT };

/* How an amount of one event spreads over the groups: the values of the report's split. */
struct spread {
        uint32_t function; /* NO_INDEX for anything but a function */
        uint64_t min;
        double mean;
        uint64_t max;
        uint32_t max_group;
};

struct row {
        const char *label; /* as the text report shows it; unique in its summary */
        uint32_t module;   /* these four are NO_INDEX, NULL or 0 where they don't apply */
        uint32_t function;
        const char *file;
        uint32_t line;
        bool is_other; /* stands for the rows that --top and -t hid */
        const struct weight *self;
        const struct weight
                *inclusive;   /* of a module or function, with stacks; recursion counts once */
        struct spread spread; /* of the first event, where its table has_spreads */
};

/* Rows in their final order. Their self weights add up to each event's total. */
typedef VEC(struct row) row_vec;

struct field {
        const char *label;
        const char *value; /* NULL: the label opens a part of the section, such as "Level 1" */
};

/* "Execution Information" and its like. */
struct section {
        const char *title;
        VEC(struct field) fields;
};

/* A further table, whose rows have self weights only. */
struct breakdown {
        const char *kind; /* a fixed word for scripts: "state", "callers" */
        const char *title;
        const char *column;         /* what the labels are */
        const struct weight *whole; /* what its shares are of */
        row_vec rows;
        bool is_summary; /* its columns are titled as the four summaries' are */
        bool has_spreads;
        bool is_of_waits;       /* the heap's events have no part in it */
        struct section closing; /* fields that follow it, if they have a title */
};

typedef VEC(struct breakdown) breakdown_vec;

/* The amount of one event over that of another, times scale. */
struct ratio {
        const char *label;
        const char *description;
        uint32_t numerator;
        uint32_t denominator;
        double scale;
};

/* One group's amounts. */
struct load {
        struct weight total;
        uint64_t work; /* of a rank: the time for which it was outside MPI */
        uint64_t mpi;
        uint64_t openmp;
        bool is_helper;
};

/* Of useful work, without waiting and without helper threads. */
struct balance {
        uint32_t event;
        struct load *loads;        /* one for each group */
        index_vec heaviest_groups; /* all but the helpers, by their work */
        bool leaves_out;           /* some load's work is not its total */
        bool is_outside_mpi;       /* the groups are ranks of MPI or with OpenMP teams */
        uint64_t most_work;        /* of one group's threads together: what savings are shares of */
        struct spread whole;
        VEC(struct spread) functions; /* all, by what balance would save: max less mean */
};

enum side { SIDE_BASE, SIDE_CURRENT, SIDE_COUNT };

/* One row of a comparison: amounts a run, of one event. */
struct change {
        const char *label;
        uint32_t function; /* the current profile's, in a row of functions; else NO_INDEX */
        double base;
        double current;
        bool real; /* beyond sampling noise */
        bool is_other;
        uint32_t depth; /* in a tree */
};

typedef VEC(struct change) change_vec;

/* The changes of a call tree, or of a function's callers or callees. Amounts are inclusive. */
struct call_changes {
        const char *kind; /* a fixed word for scripts: "tree", "callers" */
        const char *title;
        change_vec changes;
};

struct comparison {
        uint32_t event; /* in the current profile */
        uint32_t base_event;
        uint32_t runs; /* that sampled the event: amounts are divided by these */
        uint32_t base_runs;
        struct change total;
        /* The least growth of the total that would have been real, and that would have tripped
         * --fail-above, as fractions. Not finite if none would, or without that flag. */
        double least_real, least_failing;
        change_vec changes[SUMMARY_COUNT]; /* the largest first */
        change_vec leading;                /* the functions that really grew and fell most */
        change_vec regressions;            /* what tripped --fail-above */
        VEC(struct call_changes) calls;
        string_vec machine_differences; /* in the first comparison only */
};

/* The CPU time that the kernel charged to a run, in nanoseconds, whether it was sampled or not. */
struct cpu_comparison {
        bool is_known; /* on both sides, and of the same part of the runs as the samples */
        struct change total, user, system;
        double sampled_growth; /* the part of its change that the tables have */
        bool is_unseen;        /* it really changed, and mostly outside the tables */
        bool regressed;        /* it tripped --fail-above, and the samples' total did not */
};

/* How a function of the call trees changed beyond noise: -1, 0 or 1. */
struct frame_change {
        uint32_t event;
        const char *name;
        int self;
        int inclusive;
};

/* What stands out, in plain words. */
struct finding {
        const char *kind;      /* a fixed word for scripts: "loop", "imbalance" */
        const char *headline;  /* one sentence */
        const char *detail;    /* the evidence, and what to try */
        double value;          /* the fraction that backs it; of the total, or a relative change */
        uint32_t function;     /* where to look, or NO_INDEX */
        const char *command;   /* that shows more, or NULL */
        const char *selector;  /* of the rank or thread that it names, or NULL */
        double saving_seconds; /* at most, in one run; 0 if unknown */
};

struct activity_share {
        enum activity activity;
        struct weight weight;
        double share;
        const char *remark; /* its leading call site, or NULL */
};

struct hot_spot {
        uint32_t function;
        const char *name;
        const char *place;  /* its hottest line, or its module */
        const char *remark; /* the library call that has most of it, or NULL */
        bool has_lines;
        struct weight weight;
        double share;
};

typedef VEC(struct hot_spot) hot_spot_vec;

/* The answer on one screen, beside the findings. It is of the first event. */
struct overview {
        const char *command; /* NULL if the report has no overview */
        const char *shape;   /* "64 ranks of 2 threads on 2 hosts, 41.8 s" */
        string_vec limits;   /* what a reader must know first */
        const char *whole;   /* what the shares are of, as a sentence */
        VEC(struct activity_share) activities;
        const char *efficiency;     /* as a sentence, or NULL */
        struct transfers transfers; /* of all runs */
        const char *transfers_text; /* of one; NULL if none are known */
        hot_spot_vec hottest;
        string_vec hints; /* the flags that would tell more */
        const char *notes_command;
};

/* Where a stack last was in the user's sources. Without such a frame: in any code that no
 * run-time's rule claims, or else at its leaf. */
struct own_place {
        uint32_t node;
        uint32_t frame;     /* among the profile's */
        uint32_t site;      /* one ID for the calls on a line, or for each call without lines */
        const char *callee; /* what has the sample, if not the frame's own code; or NULL */
};

/* What each run-time was called for, and from where. */
struct call_row {
        struct row row;
        enum activity activity;
        const char *brief; /* "MPI_Allreduce at solve.c:49"; NULL if the site is not known */
};

/* A location's own samples, or those of its calls to one function. */
struct call_cost {
        uint32_t location; /* by number */
        uint32_t callee;   /* by number, or NO_INDEX for its own */
        const struct weight *weights;
};

/* What one line of a function costs with all that it inlines and calls; or one of its calls. */
struct line_cost {
        const char *file;
        uint32_t line;
        uint32_t callee; /* a representative, or NO_INDEX for the line itself */
        bool is_inlined;
        const struct weight *self; /* NULL for a call */
        const struct weight *inclusive;
};

struct function_costs {
        uint32_t function; /* a representative */
        VEC(struct line_cost)
        lines;         /* in their order, each followed by its calls, heaviest first */
        row_vec sites; /* where it is called from, outside its own recursion */
        bool has_calls;
};

struct report {
        struct profile *profile;
        const struct request *request;
        symbol_errors_vec symbol_errors; /* for each module */
        enum label split;                /* what the groups are, or LABEL_NONE */
        bool is_base;                    /* of a comparison */
        const struct report *base;       /* if it is compared with one */

        /* What all views of samples go by: */
        const char **full_labels; /* one for each function; representatives' are unique */
        const char **short_labels;
        const char **function_labels; /* one of those two, as the request says */
        /* In a comparison, the names by which each side's functions pair. A label depends on which
         * namesakes were sampled, so it may differ between the sides. */
        const char **paired_names[SIDE_COUNT];
        /* For each function, the one that stands for it in rows and trees: itself, or the first of
         * the copies of one definition in one module. */
        uint32_t *representatives;
        const char **module_labels;
        const char **event_labels; /* the name, with the domain where names are equal */
        /* For each location, the ID of its row: a module; a representative; and for files and
         * lines, the first location that has the same. */
        uint32_t *row_ids[SUMMARY_COUNT];
        const struct result *by_location;
        struct weight *totals;
        struct weight *unknown; /* of the samples without a name */
        VEC(struct ratio) ratios;
        struct time_axis axis; /* with NEEDS_TIMES */
        /* With NEEDS_TEAMS: */
        struct own_place *own_places;     /* one for each stack */
        uint32_t *owners;                 /* the representatives of their functions */
        const struct result *by_activity; /* IDs are activities */
        VEC(struct call_row) call_sites;  /* heaviest first */
        struct parallel parallel;

        /* The parts. Each is empty unless a view has built it. */
        struct section header;
        VEC(struct section) sections;
        row_vec summaries[SUMMARY_COUNT];
        row_vec inclusive; /* with stacks: functions by inclusive weight, mere callers too */
        breakdown_vec breakdowns;
        bool explains_unknown; /* among those */
        figure_table_vec figure_tables;
        struct heap_summary heap;
        struct overview overview;
        struct call_tree tree; /* whole; without stacks, a root for each function */
        struct call_tree inverted_tree;
        const struct result *group_stacks; /* the shown tree's nodes, by group */
        tree_vec pruned_tree; /* after --top and -t; a function of NO_INDEX is the hidden ones */
        VEC(struct balance) balances;       /* the first event's, and with --by the others' */
        breakdown_vec group_summaries;      /* the table of the groups, then each one's own */
        VEC(struct comparison) comparisons; /* of each event that both sides have */
        struct cpu_comparison cpu_time;
        const char *unfair; /* why the sides did not do the same work, or NULL */
        VEC(struct frame_change) frame_changes;
        listing_vec listings;
        VEC(struct function_costs) function_costs;
        struct hot_loops loops;
        VEC(struct section)
        loop_sections; /* one for each of the first loops: those that are listed */
        struct count_summary *counts;
        VEC(struct finding) findings; /* the weightiest first */
        mapped_line_table mapped_lines;
        struct numberings numbers;
        timed_stack_vec timed_stacks;
        VEC(struct sample) stack_list;      /* distinct, in an order that follows their content */
        TABLE(struct call_cost) call_costs; /* by location and callee */

        VEC(struct weight *) weight_blocks;
        VEC(struct result *) results;
};

/* The profile and the request must outlive the report. All zeroes can be deinited too. */
void report_init(struct report *report, struct profile *profile, const struct request *request);
void report_deinit(struct report *report);
void balance_deinit(struct balance *balance);

/* The results of these are valid until report_deinit. */

/* count zeroed arrays of weights, side by side. */
struct weight *report_new_weights(struct report *report, size_t count);
const struct result *report_query(struct report *report, struct query query);
/* The weights of an ID, which are zeroes if it has no samples. */
const struct weight *report_weights_of(struct report *report, const struct result *result,
                                       uint32_t id);
/* Builds the tree, if no view has yet. */
const struct call_tree *report_tree(struct report *report);

static inline const label_value_table *report_groups(const struct report *report)
{
        return &report->profile->labels[report->split];
}

/* Whether it is known how the samples of a function or a call site spread over the groups. */
static inline bool report_knows_spreads(const struct report *report)
{
        const struct pool *pool = &report->profile->pool;

        return !pool->document_count ||
               (!pool->is_cut && !pool->lacks_spreads && report->split == LABEL_RANK);
}

/* How many events a format writes that has a part for each. */
static inline size_t report_exported_events(const struct report *report)
{
        return report->request->event ? 1 : report->profile->events.count;
}

/* The one that --tree and folded stacks show, once a view has built it. */
static inline const struct call_tree *report_shown_tree(const struct report *report)
{
        return report->inverted_tree.weights ? &report->inverted_tree : &report->tree;
}

/* Of any copy of a function that was measured, or NULL. Valid until more are measured. */
struct function_costs *report_costs_of(const struct report *report, uint32_t function);
/* Those of a listing's function, if it is the first listing to show them; else NULL. */
const struct function_costs *report_costs_shown_with(const struct report *report,
                                                     const struct listing *listing);

/* 0 if whole is. */
static inline double percent_of(double part, double whole)
{
        return whole > 0 ? 100 * part / whole : 0;
}

/* False where the divisor is 0. */
bool ratio_value(const struct ratio *ratio, const struct weight *weights, double *value);

/* "Module", "File", "Function" or "Function:File:Line". */
const char *summary_name(enum summary_kind kind);

#endif
