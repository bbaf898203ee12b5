/* Making the fields of a report's sections. */
#ifndef PSPROCESS_VIEW_FIELDS_H
#define PSPROCESS_VIEW_FIELDS_H

#include "psprocess/view/report.h"

/* Valid until the next section is opened. */
struct section *section_open(struct report *report, const char *title);
PRINTF_LIKE(4)
void section_add(struct report *report, struct section *section, const char *label,
                 const char *format, ...);

/* The distinct strings, with numbers in their natural order: "a, b, c and 12 more". NULLs are left
 * out, and none at all give NULL. Empties values. */
const char *values_join(struct names *names, string_vec *values);

/* "45%". It has the decimals that keep a share from reading as nothing or as all: "0.3%". */
const char *share_text(struct names *names, double share);

/* "(unknown)" in place of NULL or "". */
const char *or_unknown(const char *value);

#endif
