/* The balance of work across threads, processes, ranks or hosts. */
#ifndef PSPROCESS_VIEW_BALANCE_H
#define PSPROCESS_VIEW_BALANCE_H

#include "psprocess/view/report.h"

void balance_add(struct report *report);
/* Then, for --by: the table of the groups, and the summaries of each, or of the heaviest few. */
void balance_add_summaries(struct report *report);

#endif
