/* Choosing which of too many rows or nodes a page keeps. */
#ifndef PSPROCESS_FORMAT_HTML_HEAVIEST_H
#define PSPROCESS_FORMAT_HTML_HEAVIEST_H

#include "psprocess/view/report.h"

struct weighed_item {
        float share;
        uint32_t depth; /* among equals the shallower wins, and then the earlier */
};

typedef VEC(struct weighed_item) weighed_item_vec;

/* The largest share that the weights have of any event, so that each event keeps its own leaders.
 */
float heaviest_share(const struct report *report, const struct weight *weights);
/* Whether each is among the limit heaviest. The caller frees the result. */
bool *heaviest_choose(const weighed_item_vec *weighed, size_t limit);

#endif
