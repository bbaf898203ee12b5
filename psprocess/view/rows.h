/* From the results of queries to the sorted rows of tables. */
#ifndef PSPROCESS_VIEW_ROWS_H
#define PSPROCESS_VIEW_ROWS_H

#include "psprocess/view/report.h"

/* Gives a row its text, and what it refers to. */
typedef struct row row_describer(struct report *report, const struct result_row *found);

/* Appends a row for each of the query's, with its weights as the self weights. */
void rows_add(struct report *report, row_vec *rows, struct query query, row_describer *describe);
/* The two below go by the inclusive weights if asked to, and else by the self weights. */
void rows_sort(const struct report *report, row_vec *rows, bool by_inclusive);
/* Folds the rows under -t, and those past the first top (0: no limit), into a last row. */
void rows_limit(struct report *report, row_vec *rows, const struct weight *whole, uint64_t top,
                bool by_inclusive);

/* All three steps, for a new table among the report's breakdowns. kind is its word for scripts, and
 * column says what its rows are. */
void breakdown_add(struct report *report, const char *kind, const char *title, const char *column,
                   struct query query, row_describer *describe);

/* Whether the share of any event reaches -t. */
bool weights_reach_threshold(const struct report *report, const struct weight *weights,
                             const struct weight *whole);

/* For making IDs: the index that came with the first of equal keys, so that a row can be described
 * from that thing. A key's size is a multiple of 8. */
struct table id_table(size_t key_size);
uint32_t id_of_key(struct table *ids, const void *key, uint32_t index);

struct row row_labelled(const char *label);
struct row row_of_function(const struct report *report, uint32_t function);
/* For a query whose IDs are functions. */
row_describer row_describe_function;
/* Of a call from one of the location's frames: "NAME:/src/solve.c:49", or "NAME+0x4d". */
const char *frame_label(const struct report *report, const char *name, const struct location *call,
                        const struct frame *frame);

#endif
