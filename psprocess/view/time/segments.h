/* Cutting a series of counts where their rates change. It knows nothing of profiles. */
#ifndef PSPROCESS_VIEW_TIME_SEGMENTS_H
#define PSPROCESS_VIEW_TIME_SEGMENTS_H

#include "psprof/vec.h"

/* Independent samples of each kind in each bin, as sums over the bins before. */
struct binned_counts {
        size_t bin_count;
        size_t kind_count;
        double *times;  /* bin_count + 1 of them: the seconds at which each bin begins, and the last
                           ends */
        double *counts; /* a row of kind_count for each of those */
};

/* The bins from first, up to but not including end. */
struct bin_range {
        size_t first;
        size_t end;
};

typedef VEC(struct bin_range) bin_range_vec;

static inline double binned_count(const struct binned_counts *bins, struct bin_range range,
                                  size_t kind)
{
        return bins->counts[range.end * bins->kind_count + kind] -
               bins->counts[range.first * bins->kind_count + kind];
}

/* phases cover the bins, each lasts, and neighbours differ plainly; there are none, or two to six.
 * spikes are brief, and unlike both of the stretches around them; there are up to three. */
void segments_find(const struct binned_counts *bins, bin_range_vec *phases, bin_range_vec *spikes);

#endif
