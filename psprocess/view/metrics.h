/* Derived metrics: formulas over counts, read from psmetrics files. */
#ifndef PSPROCESS_VIEW_METRICS_H
#define PSPROCESS_VIEW_METRICS_H

#include "psprof/names.h"

enum metric_operation { OP_NUMBER, OP_VARIABLE, OP_PLUS, OP_MINUS, OP_TIMES, OP_DIVIDE, OP_ABS };

struct step {
        enum metric_operation operation;
        size_t operand_count;
        double number;
        const char *variable;
};

struct metric {
        const char *name;
        const char *description;
        VEC(struct step) steps; /* each operation after its operands */
};

typedef VEC(struct metric) metric_vec;

/* Adds the metrics that fd holds; one with a known name replaces it. Strings go into names. */
bool metrics_read(int fd, struct names *names, metric_vec *metrics, struct error *err);
void metrics_deinit(metric_vec *metrics);

/* A variable's value, or NAN if there is none. */
typedef double metric_lookup(const void *context, const char *variable);

/* NAN if a variable is missing or a divisor is zero. */
double metric_evaluate(const struct metric *metric, metric_lookup *lookup, const void *context);

#endif
