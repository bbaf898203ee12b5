/* Functions as users see them. */
#ifndef PSPROCESS_VIEW_FUNCTIONS_H
#define PSPROCESS_VIEW_FUNCTIONS_H

#include "psprocess/view/report.h"

/* Fills in the report's function labels and representatives, once symbols are resolved. */
void functions_label(struct report *report);

#endif
