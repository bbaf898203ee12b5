/* The ranks of parallel runs: those present, and those missing. */
#ifndef PSPROCESS_ANALYSIS_RANKS_H
#define PSPROCESS_ANALYSIS_RANKS_H

#include "psprocess/model/report.h"

/* Lists such as "0-3,64", in the profile's pool, or NULL if empty. Long ones end in "...". */
struct rank_census {
        const char *present;
        const char *missing; /* of those that were to be sampled */
        size_t present_count;
        size_t missing_count;
};

struct rank_census ranks_count(struct profile *profile, uint32_t run);

#endif
