/* The bounds of functions according to .eh_frame, which stripping leaves in place. */
#ifndef PSPROCESS_SYMBOLS_UNWIND_TABLE_H
#define PSPROCESS_SYMBOLS_UNWIND_TABLE_H

#include "psprocess/symbols/binary.h"
#include "psprof/vec.h"

struct code_range {
        uint64_t start;
        uint64_t size;
};

typedef VEC(struct code_range) range_vec;

/* Appends the range of each entry that can be read, in no order. */
void unwind_table_read(const struct binary *binary, range_vec *ranges);

#endif
