/* Functions as users see and name them. */
#ifndef PSPROCESS_VIEW_FUNCTIONS_H
#define PSPROCESS_VIEW_FUNCTIONS_H

#include "psprocess/view/report.h"

/* Fills in the report's function labels and representatives, once symbols are resolved. */
void functions_label(struct report *report);

/* Appends the functions that a user means by name, in the order of their labels. The first of
 * these to match anything decides: a label; a name or symbol; a name without its parameters; the
 * same without its scope; the same without template arguments. With no match, the error suggests
 * the nearest names. */
bool functions_find(const struct report *report, const char *name, index_vec *found,
                    struct error *err);

#endif
