/* How the rows of a table spread over the profile's groups. */
#ifndef PSPROCESS_ANALYSIS_GROUPS_H
#define PSPROCESS_ANALYSIS_GROUPS_H

#include "psprocess/view/report.h"

/* One row's amounts of one event. A group without samples there counts as 0. */
struct dispersion {
        struct weight total;
        uint64_t min;
        uint64_t max;
        uint32_t max_group;   /* the first, among equals */
        uint32_t groups_seen; /* that have samples */
        double sum_of_squares;
};

/* row_of_site gives each sampled site's row, or is NULL for a single row of everything. The caller
 * frees the result, which has an item for each row. */
struct dispersion *groups_disperse(const struct profile *profile, size_t event,
                                   const uint32_t *row_of_site, size_t row_count);

#endif
