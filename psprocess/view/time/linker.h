/* Making one of the timed links. */
#ifndef PSPROCESS_VIEW_TIME_LINKER_H
#define PSPROCESS_VIEW_TIME_LINKER_H

#include "psprocess/view/time/timed_links.h"

/* What a row is found by. text is interned. */
struct row_key {
        const char *text;
        uint32_t function;
        uint32_t line;
        uint64_t is_inlined;
};

struct linker {
        struct timed_links *links;
        struct timed_link link;
        struct table rows; /* their indexes by key */
        uint32_t other;    /* the row for keys that have none, or NO_INDEX */
        index_vec last;    /* by stack's node: the last pair on the way to it plus one, or 0 */
};

struct linker linker_start(struct timed_links *links, const char *table);
/* Adds the link to the others. */
void linker_finish(struct linker *linker);
#define LINKER GUARD(linker_finish) struct linker

void linker_name_row(struct linker *linker, struct row_key key, size_t row);
uint32_t linker_find_row(const struct linker *linker, struct row_key key);
/* The same two for rows that are known by their labels. */
void linker_name_labels(struct linker *linker, const row_vec *rows);
uint32_t linker_find_label(const struct linker *linker, const char *label);

/* For self weights. Points come in their order. A row of NO_INDEX is none, here and below. */
void linker_add_point(struct linker *linker, const struct timed_point *point, uint32_t row);

/* For inclusive weights. Each stack's node is opened in turn, and then enters any number of rows.
 * One that a caller has entered is passed over, so that recursion counts once. */
void linker_open_node(struct linker *linker, uint32_t node);
void linker_enter_row(struct linker *linker, uint32_t row);

static inline const struct location *timed_point_location(const struct timed_links *links,
                                                          const struct timed_point *point)
{
        return stack_location(links->report->profile, point->stack);
}

#endif
