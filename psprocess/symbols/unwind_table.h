/* The bounds of functions according to .eh_frame, which stripping leaves in place. */
#ifndef PSPROCESS_SYMBOLS_UNWIND_TABLE_H
#define PSPROCESS_SYMBOLS_UNWIND_TABLE_H

#include "psprocess/symbols/binary.h"
#include "psprocess/symbols/by_start.h"

struct unwind_table;

/* The binary must outlive the result, which is empty if there is no table that can be read. */
struct unwind_table *unwind_table_create(const struct binary *binary);
/* Takes NULL too. */
void unwind_table_destroy(struct unwind_table *table);

/* Where the functions start, in order. */
struct by_start unwind_table_starts(const struct unwind_table *table);
/* The size of the function at that index, or 0. */
uint64_t unwind_table_size(struct unwind_table *table, size_t index);

#endif
