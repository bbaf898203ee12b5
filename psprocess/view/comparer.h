/* What the tables of a comparison share. */
#ifndef PSPROCESS_VIEW_COMPARER_H
#define PSPROCESS_VIEW_COMPARER_H

#include "psprocess/query/noise.h"
#include "psprocess/view/report.h"

/* Of one event. */
struct comparer {
        struct report *report;
        struct comparison *comparison;
        double overlap; /* in how many of a table's rows a sample counts, if more than one */
};

/* One row, as the tests see it. */
struct trial {
        struct observation base;
        struct observation current;
        double share;
        struct change change;
};

typedef VEC(struct trial) trial_vec;

const struct sampled_event *comparer_event(const struct comparer *comparer, enum side side);
/* Over a side's runs. The caller frees the result. */
struct dispersion *comparer_disperse(const struct comparer *comparer, enum side side,
                                     struct query query, size_t id_count);
struct trial comparer_try(const struct comparer *comparer, const char *label,
                          const struct dispersion *base_row, const struct dispersion *row);

struct trial trial_make(const char *label, struct observation base, struct observation current,
                        double share);

typedef bool trial_test(const struct comparer *comparer, const struct trial *trial);
trial_test trial_is_real;
/* The least growth, as a fraction, with which the row would have passed; INFINITY if none. */
double comparer_least_growth(const struct comparer *comparer, struct trial trial, trial_test *test);

/* Orders the larger change first. */
int changes_compare(const void *left, const void *right);
/* Whether either side reaches -t. */
bool comparer_shows(const struct comparer *comparer, const struct change *change);
/* Folds the rows under -t, and those past --top, into a last row. */
void comparer_limit(const struct comparer *comparer, change_vec *changes);

#endif
