/* Functions as users see them. */
#ifndef PSPROCESS_VIEW_FUNCTIONS_H
#define PSPROCESS_VIEW_FUNCTIONS_H

#include "psprocess/view/report.h"

/* Fills in the report's function labels and representatives, once symbols are resolved. */
void functions_label(struct report *report);

/* What tells a module from other builds of its path: the start of its build ID, or else its time
 * and size. "?" if the documents give neither. */
const char *module_build_label(struct names *names, const struct module *module);

#endif
