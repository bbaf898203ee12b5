/* Which rows of two profiles are the same, across rebuilds, folders and machines. */
#ifndef PSPROCESS_VIEW_PAIRING_H
#define PSPROCESS_VIEW_PAIRING_H

#include "psprocess/view/report.h"

/* The rows that the two sides have between them, for each kind of summary. */
struct pairing {
        struct table labels[SUMMARY_COUNT]; /* of strings in the current profile's pool */
        uint32_t *row_of_location[SUMMARY_COUNT][SIDE_COUNT];
};

/* Modules and files pair by the shortest end of their path that is unique on each side, and
 * functions by name, unless a side has two such.
 * Lines pair by their distance from the start of their function, inlined or not. */
void pairing_init(struct pairing *pairing, const struct report *base, const struct report *current);
void pairing_deinit(struct pairing *pairing);

/* "name (file, module)", which tells namesakes apart; just name for a function of no module. */
const char *pairing_qualify(struct names *names, const char *name, const struct function *function,
                            const char *module);

#endif
