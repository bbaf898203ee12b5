/* What the files of --scaling share. A cost is the time of all threads together, which perfect
 * strong scaling keeps constant; with --weak, that of one thread. */
#ifndef PSPROCESS_VIEW_SCALING_SCALER_H
#define PSPROCESS_VIEW_SCALING_SCALER_H

#include "psprocess/view/report.h"

/* Of the largest run's cost: less growth has no row. */
#define GROWTH_SHARE 0.005
#define NOT_SAMPLED "(not sampled: off the CPU, in the kernel, or not started)"
#define LEFT_OUT "(left out by the filters, or not sampled)"

struct run_size {
        uint32_t threads; /* of the whole job */
        int32_t ranks;
        uint32_t runs;
        double seconds; /* summed over the runs */
        double present; /* the same, of the share of its ranks that have documents */
        const char *label;
        double scale; /* from an amount to a cost */
};

struct scaler {
        struct report *report;
        struct profile *profile;
        VEC(struct run_size) sizes; /* the smallest first */
        uint32_t *size_of_run;
        bool *sets;               /* all but the helpers' */
        const char *cutting_flag; /* one that keeps a part of each process's samples, or NULL */
};

static inline double elapsed_of(const struct run_size *size)
{
        return size->seconds / size->runs;
}

/* The run time as a cost. */
static inline double cost_of(const struct scaler *scaler, const struct run_size *size)
{
        return elapsed_of(size) * (scaler->report->request->weak ? 1 : size->threads);
}

enum cost_kind { COSTS_BY_ACTIVITY, COSTS_BY_FUNCTION, COSTS_BY_PATH };

/* Its columns are the sizes, the growth and the loss. By activity it has every row, and else those
 * that really grew. It is valid until the report gets another table, and its rows for good. */
const struct figure_table *scaler_add_costs(const struct scaler *scaler, enum cost_kind kind);

#endif
