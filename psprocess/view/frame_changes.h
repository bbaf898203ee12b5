/* Which frames of a differential flame graph are the same function. */
#ifndef PSPROCESS_VIEW_FRAME_CHANGES_H
#define PSPROCESS_VIEW_FRAME_CHANGES_H

#include "psprocess/view/pairing.h"

/* A function that has a row in the table of changes has that row's label as its key. Callers and
 * inlined functions pair as rows do: by name, and by file and module where a side has namesakes. */
struct frame_keys {
        struct pairing pairing;
        TABLE(const char *) names; /* the table's rows come first, under the same IDs */
        uint32_t *of_function[SIDE_COUNT];
};

/* For a report with comparisons. The names last as long as its profile. */
void frame_keys_init(struct frame_keys *keys, const struct report *report);
void frame_keys_deinit(struct frame_keys *keys);

#endif
