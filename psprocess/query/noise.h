/* Whether a difference between two sets of runs is more than chance. */
#ifndef PSPROCESS_QUERY_NOISE_H
#define PSPROCESS_QUERY_NOISE_H

#include "psprocess/view/report.h"

/* The chance of a false mark that the rows of one table share. */
#define NOISE_LEVEL 0.05

/* One row of one side. */
struct observation {
        double amount;         /* summed over the runs */
        double sum_of_squares; /* of the runs' amounts; negative if they are not known apart */
        uint32_t runs;         /* 1 or more */
        double quantum;        /* the amount that one independent sample stands for */
};

/* An amount of the event, with the runs not known apart. */
struct observation noise_observe(const struct sampled_event *event, uint64_t amount, uint32_t runs);

/* The chance of seeing so much growth if a current run really takes factor times a base run. It is
 * the greater of two p-values: the exact binomial test's on the samples and, where a side has
 * several runs, Student's on the runs. */
double noise_chance_of_growth(const struct observation *base, const struct observation *current,
                              double factor);

/* The row's part of the samples of both sides, and so of its table's level. */
double noise_share(const struct observation *base, const struct observation *current,
                   uint64_t base_total, uint64_t current_total);

/* The two-sided test, at share times NOISE_LEVEL. */
bool noise_is_real(const struct observation *base, const struct observation *current, double share);

#endif
