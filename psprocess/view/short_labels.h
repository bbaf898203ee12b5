/* Functions' short labels, and the names by which a comparison pairs them. */
#ifndef PSPROCESS_VIEW_SHORT_LABELS_H
#define PSPROCESS_VIEW_SHORT_LABELS_H

#include "psprocess/view/report.h"

/* It needs the full labels. holds_address is false for a function that was met only inlined. */
void functions_label_briefly(struct report *report, const bool *holds_address);
/* Fills in the paired names of a report that has a base. */
void functions_pair_names(struct report *report);

#endif
