/* The contents of a perf-PID.map file: lines of "START SIZE name", with the numbers in hex. */
#ifndef PSRUN_SPACE_JIT_MAP_H
#define PSRUN_SPACE_JIT_MAP_H

#include "psprof/profile.h"
#include "psprof/text.h"

/* Longer lines are cut. */
#define JIT_LINE_MAX 4096

/* A later line replaces what earlier ones said of its addresses. All zeroes is the empty map. */
struct jit_map {
        void *pieces;     /* a tree, as tsearch keeps it */
        text_buffer line; /* what has come of the next one */
};

void jit_map_deinit(struct jit_map *map);
/* As a line does, if the values make sense. */
void jit_map_add(struct jit_map *map, uint64_t start, uint64_t size, const char *name);
/* Takes the next bytes of the file, in pieces of any size. Lines that make no sense are skipped. */
void jit_map_feed(struct jit_map *map, const char *bytes, size_t size);

/* Names the code that is at run_address now. A runtime reuses its memory, so *address and the
 * name's start have, in their high bits, how often that happened: no two names then overlap.
 * The name is valid until the map changes. */
bool jit_map_find(const struct jit_map *map, uint64_t run_address, uint64_t *address,
                  struct code_name *name);

#endif
