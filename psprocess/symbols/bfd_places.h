/* Files, lines and inline chains as BFD reads them, and so as addr2line and PerfSuite give them. */
#ifndef PSPROCESS_SYMBOLS_BFD_PLACES_H
#define PSPROCESS_SYMBOLS_BFD_PLACES_H

#include "psprocess/symbols/places.h"

/* Fills in the places that have no file yet, and gives their number. The scopes that it adds do not
 * say where their functions are defined. */
size_t places_ask_bfd(struct places *places, const struct search *search,
                      const struct binary *debug, enum place_detail detail);

#endif
