/* The memory of tables of figures. */
#include "psprocess/view/figures.h"

#include <string.h>

const char *const figure_unit_words[] = {"count", "seconds", "ratio", "share", "text", NULL};

struct figure_table *figure_tables_add(figure_table_vec *tables, const char *kind,
                                       const char *title, const char *column,
                                       const struct figure_column *columns)
{
        struct figure_table *table = vec_push(tables);

        *table = (struct figure_table){kind, title, column};
        for (; columns->key; columns++)
                *vec_push(&table->columns) = *columns;
        return table;
}

void figure_tables_deinit(figure_table_vec *tables)
{
        vec_each(table, tables) {
                vec_each(row, &table->rows)
                        free(row->figures);
                vec_deinit(&table->rows);
                vec_deinit(&table->columns);
        }
        vec_deinit(tables);
}

void figure_table_add_row(struct figure_table *table, const char *label, uint32_t function,
                          const struct figure *figures)
{
        struct figure *copy = alloc_zeroed(table->columns.count, sizeof(*copy));

        memcpy(copy, figures, table->columns.count * sizeof(*copy));
        *vec_push(&table->rows) = (struct figure_row){label, function, copy};
}
