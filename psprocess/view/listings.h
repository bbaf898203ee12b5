/* Listings of functions, which the views of code share. */
#ifndef PSPROCESS_VIEW_LISTINGS_H
#define PSPROCESS_VIEW_LISTINGS_H

#include "psprocess/view/report.h"

/* With NEEDS_HOT_CODE. */
#define HOTTEST_LISTINGS 40

/* Unless the report has listings, adds those of each function that the request names, heaviest
 * first, and with NEEDS_HOT_CODE those of the heaviest functions. If the name matches nothing, the
 * error suggests the nearest names. */
bool listings_prepare(struct report *report, struct error *err);
/* Appends the count heaviest functions that have machine code of their own and are not listed. */
void listings_select_hottest(struct report *report, listing_vec *listings, size_t count);
/* Appends those of NEEDS_HOT_CODE, or so many times as many. */
void listings_select_hot_code(struct report *report, listing_vec *listings, size_t times);
/* Decodes selected listings, and gives them their samples, blocks and loops. */
void listings_decode(struct report *report, listing_vec *listings);

/* For a report with a comparison: the rows that show its listings beside the base's. */
void listings_pair(struct report *report);

/* Whether a location lies in the function's own code. Its inlined calls count if they are asked
 * for, or if it has no code of its own. */
bool listing_holds_location(const struct profile *profile, uint32_t function,
                            const struct location *location, bool inlined_too);

/* A row is hot from this amount of this event: a tenth of the whole, or else the most that any has,
 * of the first event with samples. rows are arrays of weights side by side. */
struct heat {
        size_t event;
        uint64_t amount;
};

struct heat heat_of(const struct report *report, const struct weight *rows, size_t count);

#endif
