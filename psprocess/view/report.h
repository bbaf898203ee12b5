/* The report: what analysis makes of a profile, and all that a format may print. */
#ifndef PSPROCESS_VIEW_REPORT_H
#define PSPROCESS_VIEW_REPORT_H

#include "psprocess/code/listing.h"
#include "psprocess/model/findings.h"
#include "psprocess/model/profile.h"
#include "psprocess/view/request.h"

/* Every array of weights has one for each of the profile's events. Labels are raw bytes, which a
 * format escapes in its own way. */

#define OTHER_LABEL "(other)"

typedef VEC(uint32_t) index_vec;

enum summary_kind { SUMMARY_MODULE, SUMMARY_FILE, SUMMARY_FUNCTION, SUMMARY_LINE, SUMMARY_COUNT };

struct row {
        const char *label; /* as the text report shows it; unique in its summary */
        uint32_t module;   /* these four are NO_INDEX, NULL or 0 where they don't apply */
        uint32_t function;
        const char *file;
        uint32_t line;
        bool is_other; /* stands for the rows that --top and -t hid */
        struct weight *self;
        struct weight *inclusive; /* of a module or function, with stacks; recursion counts once */
};

/* Rows in their final order. Their self weights add up to each event's total. */
typedef VEC(struct row) row_vec;

/* A further table, whose rows have self weights only. */
struct breakdown {
        const char *kind; /* a fixed word for scripts: "state", "callers" */
        const char *title;
        const char *column;         /* what the labels are */
        const struct weight *whole; /* what its shares are of */
        row_vec rows;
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

/* The call tree by function, with inlined calls as nodes, depth first and heaviest first. Stacks
 * that were cut short hang under a function of their own. */
struct tree_node {
        uint32_t parent; /* NO_INDEX at a root */
        uint32_t depth;
        uint32_t function; /* in a pruned tree, NO_INDEX stands for the hidden siblings */
        bool inlined;
        struct weight *self;
        struct weight *inclusive;
};

typedef VEC(struct tree_node) tree_vec;

/* How one function's amount of one event spreads over the profile's groups. */
struct spread {
        uint32_t function; /* NO_INDEX for the whole program */
        uint64_t min;
        double mean;
        uint64_t max;
        uint32_t max_group;
};

struct balance {
        uint32_t event;
        struct balance *next;        /* of the next event, with --by */
        struct weight *group_totals; /* one for each group */
        index_vec heaviest_groups;   /* all of them */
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
};

typedef VEC(struct change) change_vec;

struct comparison {
        const struct report *base;
        uint32_t event; /* in the current profile */
        uint32_t base_event;
        uint32_t runs; /* that sampled the event: amounts are divided by these */
        uint32_t base_runs;
        struct change total;
        change_vec changes[SUMMARY_COUNT]; /* the largest first */
        change_vec regressions;            /* what tripped --fail-above */
        string_vec machine_differences;    /* in the first comparison only */
        struct comparison *next;           /* of the next event that both sides have */
};

struct field {
        const char *label;
        const char *value; /* NULL: the label opens a part of the section, such as "Level 1" */
};

/* "Execution Information" and its like. */
struct section {
        const char *title;
        VEC(struct field) fields;
};

struct count_summary;

struct report {
        struct profile *profile;
        const struct request *request;
        bool is_base; /* of a comparison */
        bool show_amounts;
        bool innermost;               /* --inline */
        const char **function_labels; /* one for each function; representatives' are unique */
        /* For each function, the one that stands for it in rows and trees: itself, or the first of
         * the copies of one definition in one module. */
        uint32_t *representatives;
        const char **event_labels; /* the name, with the domain where names are equal */
        struct weight *totals;
        VEC(struct ratio) ratios;
        struct section header;
        VEC(struct section) sections;
        row_vec summaries[SUMMARY_COUNT];
        row_vec inclusive; /* with stacks: functions by inclusive weight, mere callers too */
        /* Of wall-clock events: the weights of each activity, at [activity * event count]. */
        struct weight *activity_weights;
        breakdown_vec breakdowns; /* thread states, --callers and --unknown */
        /* The rest is there when the view or the format needs it: */
        tree_vec tree;        /* whole; without stacks, a root for each function */
        tree_vec pruned_tree; /* --tree, after --top and -t */
        struct balance *balance;
        breakdown_vec group_summaries; /* --by: the table of the groups, then each one's own */
        struct comparison *comparison;
        listing_vec listings;
        struct count_summary *counts;
        finding_vec findings;

        VEC(struct weight *) weight_blocks;
};

/* The profile and the request must outlive the report. */
void report_init(struct report *report, struct profile *profile, const struct request *request);
void report_deinit(struct report *report);

/* count zeroed arrays of weights, side by side. Valid until report_deinit. */
struct weight *report_new_weights(struct report *report, size_t count);
void weights_add(const struct report *report, struct weight *sum, const struct weight *added);
/* Orders the heavier first, by each event in turn. */
int weights_compare(const struct report *report, const struct weight *a, const struct weight *b);
bool weights_are_empty(const struct report *report, const struct weight *weights);

static inline void weight_add(struct weight *sum, struct weight added)
{
        sum->samples += added.samples;
        sum->amount += added.amount;
}

/* 0 if whole is. */
static inline double percent_of(double part, double whole)
{
        return whole > 0 ? 100 * part / whole : 0;
}

/* False where the divisor is 0. */
bool ratio_value(const struct ratio *ratio, const struct weight *weights, double *value);

/* The function that a site's samples count for: --inline decides. */
uint32_t report_function_of(const struct report *report, const struct site *site);

/* "Module", "File", "Function" or "Function:File:Line". */
const char *summary_name(enum summary_kind kind);
/* "thread", "process", "rank", "host" or "run". */
const char *split_name(enum split split);

#endif
