/* The table of functions and lines that Go's run-time keeps for itself, and that stripping leaves.
 * Go 1.2 and later are read. Any bytes are safe to give. */
#ifndef PSPROF_GO_TABLE_H
#define PSPROF_GO_TABLE_H

#include "psprof/elf.h"

struct go_table {
        const unsigned char *bytes; /* borrowed */
        size_t size;
        bool big_endian;
        unsigned version; /* the minor number of the first release with this layout */
        unsigned quantum; /* the size of the smallest instruction */
        unsigned word_size;
        uint64_t count;
        /* From 1.18, functions lie at offsets from text_start, a word at text_start_at. It is 0
         * where the loader fills it in, and the caller then sets it. */
        uint64_t text_start;
        uint64_t text_start_at;
        /* Where its parts begin: */
        uint64_t names, units, files, programs, index, functions;
};

struct go_place {
        uint64_t start; /* of the function whose machine code holds the address */
        uint64_t size;
        const char *function; /* the strings are in the table */
        const char *file;     /* of the innermost inlined call; NULL if unknown */
        uint32_t line;
        /* How far the function has lowered the stack pointer there. -1 if it may have left its
         * caller's stack. */
        int32_t frame_bytes;
        bool is_outermost; /* nothing calls it */
};

/* False unless the bytes begin with a table. */
bool go_table_init(struct go_table *table, const unsigned char *bytes, size_t size);
/* The same for an ELF file, which must outlive the table. False too if it is unsure where the
 * functions lie. */
bool go_table_init_from(struct go_table *table, Elf *elf);
/* From the first function's start to the last one's end. */
uint64_t go_table_span(const struct go_table *table);
bool go_table_find(const struct go_table *table, uint64_t address, struct go_place *place);

#endif
