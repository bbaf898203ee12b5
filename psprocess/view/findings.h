/* Picks out what is worth saying about a report. */
#ifndef PSPROCESS_VIEW_FINDINGS_H
#define PSPROCESS_VIEW_FINDINGS_H

#include "psprocess/model/findings.h"
#include "psprocess/view/report.h"

/* Appends the findings that sampling noise cannot explain. It reads the listings, the balance and
 * the comparison where the report has them, so it comes after those. */
void findings_collect(const struct report *report, finding_vec *findings);

#endif
