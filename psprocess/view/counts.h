/* Counting documents summed up: their events, and the metrics derived from them. */
#ifndef PSPROCESS_VIEW_COUNTS_H
#define PSPROCESS_VIEW_COUNTS_H

#include "psprof/profile.h"

/* One quantity over the documents that have it. */
struct statistic {
        uint32_t document_count; /* 0: not counted */
        double min;
        double mean;
        double max;
        double deviation;
};

struct count_row {
        const char *name;
        const char *description;
        uint64_t total;
        double min_share; /* of the time for which it had a counter; negative if not stated */
        struct statistic value;
};

struct metric_row {
        const char *name;
        const char *description; /* its label in the report */
        struct statistic value;
};

struct count_summary {
        const char *domain;
        bool multiplexed;
        VEC(struct count_row) events;
        VEC(struct metric_row) metrics;
};

#endif
