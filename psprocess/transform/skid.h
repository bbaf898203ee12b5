/* Moving samples back to the instructions that caused them, before any view is made. */
#ifndef PSPROCESS_TRANSFORM_SKID_H
#define PSPROCESS_TRANSFORM_SKID_H

#include "psprocess/code/listing.h"

/* Adds an empty listing for each function of a resolved profile whose samples may have skidded. */
void skid_select(const struct profile *profile, listing_vec *listings);

/* Moves the tallies within those listings, now decoded, and says so in a note. This adds sites,
 * so the profile must then be resolved again. */
void skid_correct(struct profile *profile, listing_vec *listings);

#endif
