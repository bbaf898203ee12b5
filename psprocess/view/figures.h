/* Tables of figures that are not samples: times, ratios and shares, in named columns. */
#ifndef PSPROCESS_VIEW_FIGURES_H
#define PSPROCESS_VIEW_FIGURES_H

#include "psprof/vec.h"

enum figure_unit { FIGURE_COUNT, FIGURE_SECONDS, FIGURE_RATIO, FIGURE_SHARE, FIGURE_TEXT };
extern const char *const figure_unit_words[];

struct figure_column {
        const char *key; /* a word for scripts */
        const char *title;
        enum figure_unit unit;
};

struct figure {
        double number;    /* NAN if it does not apply; a share is a fraction of 1 */
        const char *text; /* in a column of text, or NULL */
};

struct figure_row {
        const char *label;
        uint32_t function;      /* or NO_INDEX */
        struct figure *figures; /* one for each column */
};

struct figure_table {
        const char *kind; /* a fixed word for scripts: "region", "scaling" */
        const char *title;
        const char *column; /* what the labels are */
        VEC(struct figure_column) columns;
        VEC(struct figure_row) rows;
};

typedef VEC(struct figure_table) figure_table_vec;

/* The table is valid until the next is added. columns end with one that has no key. */
struct figure_table *figure_tables_add(figure_table_vec *tables, const char *kind,
                                       const char *title, const char *column,
                                       const struct figure_column *columns);
void figure_tables_deinit(figure_table_vec *tables);
/* Copies a figure for each column. */
void figure_table_add_row(struct figure_table *table, const char *label, uint32_t function,
                          const struct figure *figures);

#endif
