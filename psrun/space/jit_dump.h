/* The contents of a jit-PID.dump file, which Linux's jitdump-specification.txt describes. It adds
 * to a map what the records of loaded and moved code say. */
#ifndef PSRUN_SPACE_JIT_DUMP_H
#define PSRUN_SPACE_JIT_DUMP_H

#include "psrun/space/jit_map.h"

/* Enough for any record's fields and name. */
#define JIT_DUMP_PIECE_BYTES (2 * JIT_LINE_MAX)

/* All zeroes is the state before the first byte. */
struct jit_dump {
        uint64_t offset; /* of the next record; 0 before the header */
        bool is_damaged; /* and nothing more is taken */
};

/* Whether a run-time that maps this file announces it as its dump. */
bool jit_dump_is_named(const char *path);
/* Takes the file's bytes from dump->offset on, and moves that past the records that they describe.
 * False if it does not move: the next record is not complete yet. Any bytes are harmless. */
bool jit_dump_feed(struct jit_dump *dump, struct jit_map *map, const char *bytes, size_t size);

#endif
