/* The split units that libdw does not find for itself: those in a .dwp package, before libdw 0.191;
 * those compressed with zstd, before 0.189; and those that have moved.
 *
 * libdw joins a split unit to its skeleton only by opening the file that the skeleton names. So the
 * unit's sections are copied to a file in memory, and libdw gets a skeleton that names that file.
 */
#ifndef PSPROCESS_SYMBOLS_SPLIT_UNITS_H
#define PSPROCESS_SYMBOLS_SPLIT_UNITS_H

#include <elfutils/libdw.h>

#include "psprocess/symbols/locate.h"

struct split_units;

/* debug holds the skeletons. */
struct split_units *split_units_create(const struct search *search, const struct binary *debug);
/* Takes NULL too. */
void split_units_destroy(struct split_units *units);

/* The entry of the split unit with the skeleton's ID, which is valid until the next call. */
bool split_units_find(struct split_units *units, Dwarf_Die *skeleton, Dwarf_Die *entry);

#endif
