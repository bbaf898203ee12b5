/* Which function or variable holds an address. Sizes are respected: a gap is never given to the
 * symbol before it. */
#ifndef PSPROCESS_SYMBOLS_EXTENTS_H
#define PSPROCESS_SYMBOLS_EXTENTS_H

#include "psprocess/symbols/binary.h"
#include "psprof/go_table.h"
#include "psprof/names.h"

struct extent {
        uint64_t start;
        uint64_t size;
        const char *symbol; /* pooled; NULL where only the unwind table knows the function */
};

struct extents;

/* debug and go may be NULL. All must outlive the result. */
struct extents *extents_create(const struct binary *binary, const struct binary *debug,
                               const struct go_table *go, struct names *names);
void extents_destroy(struct extents *extents);

/* Among aliases the choice is stable, with the public name first. */
bool extents_find(struct extents *extents, uint64_t address, struct extent *extent);
bool extents_any_symbol(const struct extents *extents, bool (*matches)(const char *symbol));
/* Whether the unwind table covers the address, as it does all that compilers write. */
bool extents_is_unwound(struct extents *extents, uint64_t address);
/* Appends the symbols of the other functions whose code may have been folded into this one. */
void extents_list_twins(struct extents *extents, struct extent extent, string_vec *symbols);
/* The symbol whose address the loader puts into the GOT at this address, or NULL. */
const char *extents_slot_target(struct extents *extents, uint64_t address);

#endif
