/* Code that is not the program's own work: the allocator, MPI, the kernel and their like. */
#ifndef PSPROCESS_VIEW_OVERHEADS_H
#define PSPROCESS_VIEW_OVERHEADS_H

#include "psprocess/view/report.h"

#define OVERHEAD_COUNT 6

struct overhead {
        const char *kind;
        const char *subject;   /* how its finding begins */
        const char *functions; /* extended patterns of fnmatch; with neither, it is the kernel */
        const char *modules;
        bool with_callees;
        double min_share; /* that is worth a finding */
        const char *advice;
};

extern const struct overhead overheads[OVERHEAD_COUNT];

/* A row for each overhead, with the samples that it is the first to claim. */
struct result overheads_weigh(const struct profile *profile);
/* Whether the function is known, and no overhead claims it. */
bool is_own_work(const struct profile *profile, uint32_t function);

#endif
