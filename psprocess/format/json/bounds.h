/* What holds the JSON of an HTML page to a size, and what the writer then left out.
 *
 * html/excerpt.c shortens the parts that others refer to by position, before they are written. The
 * writer shortens the rest, and lists only the functions and modules that it has referred to. */
#ifndef PSPROCESS_FORMAT_JSON_BOUNDS_H
#define PSPROCESS_FORMAT_JSON_BOUNDS_H

#include <sys/param.h>

#include "psprocess/view/report.h"

/* The parts that grow. Each has a limit, on the number of what is named here. */
enum page_part {
        PART_ROWS,  /* of any one table or list */
        PART_TREE,  /* nodes */
        PART_CODE,  /* instructions and lines of all listings */
        PART_TIMES, /* timed samples */
        PART_COUNT,
};

/* Once they are renumbered, the function and the module "(other)", which stand for all the rest. */
#define OTHER_NUMBER 0

/* New numbers for the functions or modules, from 1 in the order in which they are first written. */
struct renumbering {
        uint32_t *new_of; /* by the report's number. NULL if those numbers stay. */
        index_vec old_of; /* by new number less one */
};

/* Of one side of a report. */
struct json_bounds {
        size_t limits[PART_COUNT];
        /* Where the groups are too many to list, whether each keeps its name; else NULL. */
        bool *is_named;
        struct renumbering functions, modules;
        const stretch_vec *usage; /* the bins of the timeline's curves */

        /* The writer sets these. */
        size_t bytes[PART_COUNT];
        size_t name_bytes; /* of the functions and modules, which both rows and nodes bring in */
        size_t counts[PART_COUNT]; /* the most that were written, of what each limit counts */
        bool cut_rows;
        bool cut_threads; /* the timeline does not have every thread apart */
        uint64_t stride;  /* of the timed samples, if they were thinned further; else 0 */
};

/* These follow the limit on rows, but are lower, since more could not be told apart on a screen. */
static inline size_t bounds_documents(const struct json_bounds *bounds)
{
        return MIN(bounds->limits[PART_ROWS], 1024);
}

static inline size_t bounds_groups(const struct json_bounds *bounds)
{
        return MIN(bounds->limits[PART_ROWS], 1024);
}

static inline size_t bounds_threads(const struct json_bounds *bounds)
{
        return MIN(bounds->limits[PART_ROWS], 4096);
}

/* How many of a list's first rows fit. Without bounds, all. */
static inline size_t bounds_take_rows(struct json_bounds *bounds, size_t count)
{
        if (!bounds)
                return count;
        bounds->cut_rows |= count > bounds->limits[PART_ROWS];
        count = MIN(count, bounds->limits[PART_ROWS]);
        bounds->counts[PART_ROWS] = MAX(bounds->counts[PART_ROWS], count);
        return count;
}

/* The same as a VEC, for vec_each and json_objects. */
#define bounds_leading(bounds, vec)                                                                \
        (&(__typeof__(*(vec))){.items = (vec)->items,                                              \
                               .count = bounds_take_rows(bounds, (vec)->count)})

/* The number to write. The report's NO_INDEX stays. */
static inline uint32_t renumbering_use(struct renumbering *numbers, uint32_t old)
{
        if (!numbers->new_of || old == NO_INDEX)
                return old;
        if (!numbers->new_of[old]) {
                *vec_push(&numbers->old_of) = old;
                numbers->new_of[old] = (uint32_t)numbers->old_of.count;
        }
        return numbers->new_of[old];
}

#endif
