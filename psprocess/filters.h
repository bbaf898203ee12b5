/* The flags that choose samples and frames by their code. */
#ifndef PSPROCESS_FILTERS_H
#define PSPROCESS_FILTERS_H

#include "psprocess/view/report.h"

/* Applies --focus and --ignore, and then --hide and --own-code, to a report that has its labels. */
bool filters_apply(struct report *report, struct error *err);

#endif
