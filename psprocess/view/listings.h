/* Listings of functions, made in three steps: select them, decode them (symbols.h), weigh them. */
#ifndef PSPROCESS_VIEW_LISTINGS_H
#define PSPROCESS_VIEW_LISTINGS_H

#include "psprocess/view/report.h"

/* Adds to the report, whose function labels are set, a listing for each function that name stands
 * for, heaviest first. If there is none, the error suggests the nearest names. */
bool listings_select(struct report *report, const char *name, struct error *err);
/* The same for the heaviest functions that have machine code of their own. */
void listings_select_hottest(struct report *report, size_t count);

/* Gives decoded listings their samples, blocks and loops. */
void listings_weigh(struct report *report);
/* Then, where they are shown: the source excerpts. source_paths are --source-path's folders. */
void listings_add_sources(struct report *report, const string_vec *source_paths);
/* Or where their cycles went. Fails unless cycles and instructions were sampled. */
bool listings_add_stalls(struct report *report, struct error *err);
/* Or, for a report with a comparison whose base has weighed listings too, the rows that show the
 * two side by side. */
void listings_pair(struct report *report);

/* What those steps share: */

/* Whether a site lies in the function's own code. Its inlined calls count if they are asked for,
 * or if it has no code of its own. */
bool listing_holds_site(const struct profile *profile, uint32_t function, const struct site *site,
                        bool inlined_too);

/* A row is hot from this amount of this event: a tenth of the whole, or else the most that any has,
 * of the first event with samples. rows are arrays of weights side by side. */
struct heat {
        size_t event;
        uint64_t amount;
};

struct heat heat_of(const struct report *report, const struct weight *rows, size_t count);

#endif
