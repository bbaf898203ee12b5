/* The four summaries, whose view also sets what all the other views go by. */
#ifndef PSPROCESS_VIEW_SUMMARIES_H
#define PSPROCESS_VIEW_SUMMARIES_H

#include "psprocess/view/rows.h"

/* Fills in the report's event labels, and the ratios that its events allow. */
void events_label(struct report *report);

/* Appends the rows of one kind of summary, heaviest first. filter may set a query's only. */
void summary_add_rows(struct report *report, enum summary_kind kind, struct query filter,
                      row_vec *rows);
/* Sets the report's module labels and row IDs. The view does so itself, unless that was done. */
void summaries_assign_row_ids(struct report *report);

#endif
