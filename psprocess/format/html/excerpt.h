/* An excerpt: a copy of a report, with no more than a page has room for. Whatever it keeps has the
 * same figures, and its tables and its tree still add up. */
#ifndef PSPROCESS_FORMAT_HTML_EXCERPT_H
#define PSPROCESS_FORMAT_HTML_EXCERPT_H

#include "psprocess/format/json/bounds.h"
#include "psprocess/view/frame_changes.h"

struct excerpt_side {
        struct report report; /* shares with the original all that was not shortened */
        struct json_bounds bounds;
        bool has_other_node; /* in either tree */
        size_t folded_nodes;
        size_t dropped_code; /* listings and loops */
        VEC(void *) owned;
};

/* It points into itself, so it must not be moved. */
struct excerpt {
        struct excerpt_side sides[SIDE_COUNT]; /* the base's is empty without a comparison */
};

/* keys is NULL unless the report has comparisons. The report must outlive the excerpt. */
void excerpt_init(struct excerpt *excerpt, const struct report *report,
                  const struct frame_keys *keys, const size_t limits[PART_COUNT]);
void excerpt_deinit(struct excerpt *excerpt);

#endif
