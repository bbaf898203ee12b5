/* Naming a profile's locations, and decoding its functions, from the binaries. */
#ifndef PSPROCESS_SYMBOLS_SYMBOLS_H
#define PSPROCESS_SYMBOLS_SYMBOLS_H

#include "psprocess/code/listing.h"
#include "psprocess/symbols/symbol_error.h"

struct symbol_options {
        const char *executable; /* -e */
        string_vec search_paths;
        bool debuginfod;
        bool bfd_lines;     /* --lines bfd */
        bool inline_chains; /* false: only each location's innermost line and outermost function
                             * matter
                             */
};

/* Gives every location its frames, and errors an item for each module. What is wrong with a module
 * also gives its locations an unknown cause. It fails only for an unusable option, or for want of
 * BFD, memory or worker processes. A later call starts afresh, for a profile with new locations. */
bool symbols_resolve(struct profile *profile, const struct symbol_options *options,
                     symbol_errors_vec *errors, struct error *err);

/* Fills in the instructions of each listing, whose function is set, or else its problem. */
void symbols_decode(struct profile *profile, const struct symbol_options *options,
                    listing_vec *listings);

#endif
