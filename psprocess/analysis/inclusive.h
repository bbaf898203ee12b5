/* Inclusive weights: the samples that have a function, or a module, anywhere on their stack. */
#ifndef PSPROCESS_ANALYSIS_INCLUSIVE_H
#define PSPROCESS_ANALYSIS_INCLUSIVE_H

#include "psprocess/view/report.h"

/* Arrays of weights, side by side, that the report owns. */
struct inclusive {
        struct weight *of_module;
        struct weight *of_function;
};

/* A sample counts once, however often its stack holds the function. Inlined functions count only
 * under --inline. The time is linear in the calls and tallies. */
struct inclusive inclusive_count(struct report *report);

#endif
