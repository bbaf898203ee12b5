/* The reads and writes of what a report is about. */
#ifndef PSPROCESS_VIEW_TRANSFERS_H
#define PSPROCESS_VIEW_TRANSFERS_H

#include "psprocess/view/report.h"

/* Of all its runs together. They are not known by stack, nor by thread within a range of time, so
 * such filters give zeroes. */
struct transfers transfers_measure(const struct report *report);
/* "400000 writes of 8 B (3.1 MB)": their mean size and their sum, for one run. noun is in the
 * singular. */
const char *transfers_describe(const struct report *report, const char *noun, uint64_t calls,
                               uint64_t bytes);

#endif
