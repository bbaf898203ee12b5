/* The tests for noise: whether a difference, a share or an outlier is more than chance. */
#ifndef PSPROCESS_QUERY_NOISE_H
#define PSPROCESS_QUERY_NOISE_H

#include "psprocess/query/query.h"

/* The chance of a false mark that the rows of one table share. */
#define NOISE_LEVEL 0.05

/* One row of one side. */
struct observation {
        double amount;         /* summed over the runs */
        double sum_of_squares; /* of the runs' amounts; negative if they are not known apart */
        uint32_t runs;         /* 1 or more */
        double quantum;        /* the amount that one independent sample stands for */
        /* Every run may have put its samples in the same places, as a count of events can. */
        bool may_repeat;
};

/* A row's dispersion over the runs. */
struct observation noise_observe(const struct sampled_event *event, const struct dispersion *row,
                                 uint32_t runs);
/* The amount of the event that one independent sample stands for. */
double noise_quantum(const struct sampled_event *event);

/* Whether the runs' spread is a whole measure of the noise: each side has three or more, sampled
 * about as often. It then holds the sampling's noise too, and that is often far less than the
 * binomial test allows for: a clock gives the total to within one sample. */
bool noise_goes_by_runs(const struct observation *base, const struct observation *current);

/* The chance of seeing so much growth if a current run really takes factor times a base run. It is
 * Student's p-value on the runs if the noise goes by those. Otherwise it is the exact binomial
 * test's on the samples, or Student's where a side has several runs and that is the greater. */
double noise_chance_of_growth(const struct observation *base, const struct observation *current,
                              double factor);

/* The current side as it would be, with its own spread, if a run took factor times a base run. */
struct observation noise_suppose(const struct observation *base, const struct observation *current,
                                 double factor);

/* The row's part of the samples of both sides, and so of its table's level. */
double noise_share(const struct observation *base, const struct observation *current,
                   uint64_t base_total, uint64_t current_total);

/* The two-sided test, at share times NOISE_LEVEL. */
bool noise_is_real(const struct observation *base, const struct observation *current, double share);

/* An end of Wilson's interval for a share of the event: the lower for side -1, the upper for 1. */
double noise_share_bound(const struct sampled_event *event, double share, int side);
/* Whether the largest of count amounts lies further above their mean than chance would put it. */
bool noise_is_outlier(const struct sampled_event *event, double max, double mean, size_t count);
/* Whether amount times scale exceeds base times base_scale by more than chance would make it. */
bool noise_is_growth(const struct sampled_event *event, double base, double base_scale,
                     double amount, double scale);

#endif
