/* The gate of --fail-above: which rows of a comparison grew past the limit by more than chance. */
#ifndef PSPROCESS_VIEW_GATE_H
#define PSPROCESS_VIEW_GATE_H

#include "psprocess/view/comparer.h"

/* It was asked for, and the sides are fit to be judged. Otherwise the rest find nothing. */
static inline bool gate_is_on(const struct report *report)
{
        return report->request->has_gate && !report->unfair;
}

trial_test gate_trips;

/* These add to the comparison's regressions. The first also sets its least_failing. */
void gate_total(const struct comparer *comparer, const struct trial *total);
void gate_functions(const struct comparer *comparer, const trial_vec *trials);
/* Notes it if the total could have grown far past the limit without tripping the gate. */
void gate_diagnose_bluntness(const struct comparer *comparer, const struct trial *total);

#endif
