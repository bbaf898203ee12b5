/* What only the page needs, and no JSON report has. */
#ifndef PSPROCESS_FORMAT_HTML_PAGE_EXTRAS_H
#define PSPROCESS_FORMAT_HTML_PAGE_EXTRAS_H

#include "psprocess/format/html/excerpt.h"
#include "psprof/json.h"

/* Writes an object, after json has written the excerpt. keys is NULL without comparisons. */
void page_extras_write(struct json_writer *json, const struct excerpt *excerpt,
                       const struct frame_keys *keys);

#endif
