/* Which rows of a report each node of a timed index counts for. A node counts with all that is
 * below it, so points give rows their self weights, and stacks their inclusive ones. */
#ifndef PSPROCESS_VIEW_TIME_TIMED_LINKS_H
#define PSPROCESS_VIEW_TIME_TIMED_LINKS_H

#include "psprocess/view/time/timed_index.h"

struct link_pair {
        uint32_t node;
        uint32_t row;
        uint32_t above; /* the previous pair on the way from the root plus one, or 0 */
};

struct timed_link {
        const char *table;           /* as the page asks for it: "line", "called/3" */
        VEC(struct link_pair) pairs; /* by node */
};

/* A line of an own function, as the overview's hottest name them. */
struct timed_spot {
        const char *place; /* NULL without a line */
        uint64_t function; /* by number */
};

struct timed_links {
        const struct report *report;
        const struct timed_index *index;
        VEC(struct timed_link) links;
        TABLE(struct timed_spot) spots; /* the rows of "spot" */
        double quantum; /* for the noise in "region": the amount of one independent timed sample */
};

/* The report must have its numbers and its tree. */
void timed_links_init(struct timed_links *links, const struct report *report,
                      const struct timed_index *index);
/* Takes the stacks that count for no row out of the index, which changes no row's sum. In a deep
 * recursion they are nearly all. Only the index's numbers of nodes are valid afterwards. */
void timed_links_contract(struct timed_links *links, struct timed_index *index);
void timed_links_deinit(struct timed_links *links);

#endif
