/* The report: what analysis makes of a profile, and all that a format may print. */
#ifndef PSPROCESS_MODEL_REPORT_H
#define PSPROCESS_MODEL_REPORT_H

#include "psprocess/model/listing.h"
#include "psprocess/model/profile.h"

/* Every array of weights has one for each of the profile's events. Labels are raw bytes, which a
 * format escapes in its own way. */

enum summary_kind { SUMMARY_MODULE, SUMMARY_FILE, SUMMARY_FUNCTION, SUMMARY_LINE, SUMMARY_COUNT };

struct row {
        const char *label; /* as the text report shows it; unique in its summary */
        uint32_t module;   /* these four are NO_INDEX, NULL or 0 where they don't apply */
        uint32_t function;
        const char *file;
        uint32_t line;
        bool is_other; /* stands for the rows that --top and -t hid */
        struct weight *self;
        struct weight *inclusive; /* NULL without stacks; recursion counts once */
};

/* Rows in their final order. Their self weights add up to each event's total. */
typedef VEC(struct row) row_vec;

/* The call tree by function, with inlined calls as nodes, depth first and heaviest first. */
struct tree_node {
        uint32_t parent; /* NO_INDEX at a root */
        uint32_t depth;
        uint32_t function;
        bool inlined;
        struct weight *self;
        struct weight *inclusive;
};

/* How one function's amount of the first event spreads over the profile's groups. */
struct spread {
        uint32_t function; /* NO_INDEX for the whole program */
        uint64_t min;
        double mean;
        uint64_t max;
        uint32_t max_group;
};

struct balance {
        struct weight *group_totals; /* of the first event, one for each group */
        struct spread whole;
        VEC(struct spread) functions;
};

/* One row of a comparison: amounts a run, of one event. */
struct change {
        const char *label;
        double base;
        double current;
        bool real; /* beyond sampling noise */
};

struct comparison {
        const struct report *base;
        uint32_t event; /* in the current profile */
        uint32_t base_event;
        struct change total;
        VEC(struct change) changes[SUMMARY_COUNT];
        string_vec machine_differences;
};

struct field {
        const char *label;
        const char *value;
};

/* "Execution Information" and its like. */
struct section {
        const char *title;
        VEC(struct field) fields;
};

struct count_summary;

struct report {
        struct profile *profile;
        bool show_amounts;
        bool innermost;               /* --inline */
        const char **function_labels; /* one for each function, told apart where names are equal */
        VEC(struct section) sections;
        row_vec summaries[SUMMARY_COUNT];
        /* The rest is there when the view or the format needs it: */
        VEC(struct tree_node) tree; /* without stacks, a root for each function */
        struct balance *balance;
        struct comparison *comparison;
        listing_vec listings;
        struct count_summary *counts;
};

void report_deinit(struct report *report);

#endif
