/* Making one of the timed links. */
#include "psprocess/view/time/linker.h"

#include "psprocess/view/rows.h"

struct linker linker_start(struct timed_links *links, const char *table)
{
        return (struct linker){links, {table}, id_table(sizeof(struct row_key)), NO_INDEX};
}

void linker_finish(struct linker *linker)
{
        *vec_push(&linker->links->links) = linker->link;
        table_deinit(&linker->rows);
        vec_deinit(&linker->last);
}

void linker_name_row(struct linker *linker, struct row_key key, size_t row)
{
        id_of_key(&linker->rows, &key, (uint32_t)row);
}

uint32_t linker_find_row(const struct linker *linker, struct row_key key)
{
        const struct row_key *found = table_find(&linker->rows, &key);

        return found ? *(const uint32_t *)(const void *)(found + 1) : linker->other;
}

static struct row_key label_key(const struct linker *linker, const char *label)
{
        return (struct row_key){names_intern(&linker->links->report->profile->names, label)};
}

void linker_name_labels(struct linker *linker, const row_vec *rows)
{
        for (uint32_t i = 0; i < rows->count; i++)
                if (rows->items[i].is_other)
                        linker->other = i;
                else
                        linker_name_row(linker, label_key(linker, rows->items[i].label), i);
}

uint32_t linker_find_label(const struct linker *linker, const char *label)
{
        return linker_find_row(linker, label_key(linker, label));
}

void linker_add_point(struct linker *linker, const struct timed_point *point, uint32_t row)
{
        if (row != NO_INDEX)
                *vec_push(&linker->link.pairs) =
                        (struct link_pair){timed_point_node(linker->links->index, point), row};
}

void linker_open_node(struct linker *linker, uint32_t node)
{
        uint32_t parent = linker->links->index->parents.items[node];
        uint32_t last = parent == NO_INDEX ? 0 : linker->last.items[parent];

        *vec_push(&linker->last) = last;
}

void linker_enter_row(struct linker *linker, uint32_t row)
{
        uint32_t node = (uint32_t)linker->last.count - 1;
        uint32_t *last = &linker->last.items[node];

        if (row == NO_INDEX)
                return;
        for (uint32_t pair = *last; pair; pair = linker->link.pairs.items[pair - 1].above)
                if (linker->link.pairs.items[pair - 1].row == row)
                        return;
        *vec_push(&linker->link.pairs) = (struct link_pair){node, row, *last};
        *last = (uint32_t)linker->link.pairs.count;
}
