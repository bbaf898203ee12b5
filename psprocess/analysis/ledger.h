/* Adding up weights by label, into the sorted rows of a table. */
#ifndef PSPROCESS_ANALYSIS_LEDGER_H
#define PSPROCESS_ANALYSIS_LEDGER_H

#include "psprocess/view/report.h"

struct ledger {
        struct report *report;
        struct table entries;
};

void ledger_init(struct ledger *ledger, struct report *report);
void ledger_deinit(struct ledger *ledger);

/* The self weights of the row with row's label, which must be interned in the profile's pool. A
 * new row is a copy of row. Valid until the next call. */
struct weight *ledger_row(struct ledger *ledger, const struct row *row);
/* The same for a row that is only a label, interned or not. */
struct weight *ledger_label(struct ledger *ledger, const char *label);
struct weight *ledger_function(struct ledger *ledger, uint32_t function);

/* Appends the rows that have samples, heaviest first, after rows_limit. */
void ledger_close(struct ledger *ledger, const struct weight *whole, uint64_t top, row_vec *rows);
/* Closes the ledger into a new one of the report's breakdowns, with --top as the limit. */
void ledger_close_breakdown(struct ledger *ledger, const char *kind, const char *title,
                            const char *column);

/* Whether the share of any event reaches -t. */
bool weights_reach_threshold(const struct report *report, const struct weight *weights,
                             const struct weight *whole);

/* The two below go by the inclusive weights if asked to, and else by the self weights. */
void rows_sort(const struct report *report, row_vec *rows, bool by_inclusive);
/* Folds the rows under -t, and those past the first top (0: no limit), into a last row. */
void rows_limit(struct report *report, row_vec *rows, const struct weight *whole, uint64_t top,
                bool by_inclusive);

struct row row_labelled(const char *label);
struct row row_of_function(const struct report *report, uint32_t function);

#endif
