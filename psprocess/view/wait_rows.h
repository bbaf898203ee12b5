/* The tables of files and locks: which row a sample counts for, and each row's weight. */
#ifndef PSPROCESS_VIEW_WAIT_ROWS_H
#define PSPROCESS_VIEW_WAIT_ROWS_H

#include "psprocess/view/report.h"

struct wait_table {
        const char *kind;
        const char *title;
        const char *column;
        enum label label;
        bool has_callers; /* its rows are "NAME: CALL < CALLER < ...", which takes NEEDS_TEAMS */
};

enum {
        WAIT_FILES,
        WAIT_LOCKS,
        WAIT_FILE_CALLERS,
        WAIT_LOCK_CALLERS,
        WAIT_HOLDERS,
        WAIT_TABLE_COUNT
};
extern const struct wait_table wait_tables[WAIT_TABLE_COUNT];

/* The title of a set's file or lock; NULL if it has none. Equal titles are equal pointers. */
const char *wait_name(const struct profile *profile, uint32_t set, enum label label);
/* Whether the table has one row for all that helper threads waited for, which is labelled as their
 * activity. Their idling would otherwise lead it. */
bool wait_table_sets_helpers_apart(const struct report *report, const struct wait_table *table);
/* NULL if the report's table has no row for such a sample. */
const char *wait_row_label(const struct report *report, const struct wait_table *table,
                           uint32_t set, uint32_t stack);
/* Appends the rows, heaviest first, of the label sets for which sets is true, or with NULL of all.
 */
void wait_rows_add(struct report *report, const struct wait_table *table, const bool *sets,
                   row_vec *rows);
/* The same for the holders. A small part of their running samples may lie outside the
 * lock, so rows that could be all of that part go to doubtful instead. */
void holder_rows_add(struct report *report, const bool *sets, row_vec *rows,
                     struct weight *doubtful);

#endif
