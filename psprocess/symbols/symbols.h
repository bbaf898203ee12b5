/* Naming a profile's sites, and decoding its functions, from the binaries. */
#ifndef PSPROCESS_SYMBOLS_SYMBOLS_H
#define PSPROCESS_SYMBOLS_SYMBOLS_H

#include "psprocess/code/listing.h"
#include "psprocess/model/profile.h"

struct symbol_options {
        const char *executable; /* -e */
        string_vec search_paths;
        bool debuginfod;
        bool inline_chains; /* false: only each site's innermost line and outermost function matter
                             */
};

/* Gives every site its frames. Trouble with a module becomes a note and an unknown cause;
 * only an unusable option fails. A later call starts afresh, for a profile with new sites. */
bool symbols_resolve(struct profile *profile, const struct symbol_options *options,
                     struct error *err);

/* Fills in the instructions of each listing, whose function is set, or else its problem. */
void symbols_decode(struct profile *profile, const struct symbol_options *options,
                    listing_vec *listings);

#endif
