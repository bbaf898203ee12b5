/* What packs have given a profile in place of binaries and sources, and where they came from. A
 * module here is an index into the profile's, and strings are in its pool. */
#ifndef PSPROF_PACKED_H
#define PSPROF_PACKED_H

#include "psprof/function.h"
#include "psprof/instruction.h"
#include "psprof/names.h"

/* What symbolizing found for one location. The frames' functions are among the packed ones. */
struct packed_place {
        uint32_t first_frame;
        uint32_t frame_count;
        enum unknown_cause unknown;
        const char *callee;
};

/* In these the key ends before the last member, or before the comment that says so. */

struct packed_error {
        uint32_t module;
        uint32_t kind; /* a symbol_error */
        const char *detail;
};

struct packed_listing {
        uint64_t module;
        uint64_t start; /* of its function */
        /* The key ends here. */
        enum instruction_set instruction_set;
        uint32_t first_instruction;
        uint32_t instruction_count;
};

struct packed_source {
        uint64_t module;
        const char *file;
        /* The key ends here. */
        const char *problem; /* or NULL */
        const char *text;
};

struct packed_variable {
        uint64_t module;
        const char *address; /* as a lock's label has it */
        const char *name;    /* NULL if it has none */
};

/* The files that one task of a launcher packed: a stretch of the sorted list that all were given.
 */
struct packed_part {
        uint64_t list; /* its hash */
        uint64_t list_files;
        uint64_t first_file;
        uint64_t end_file;
        uint32_t number;
        uint32_t part_count;
        const char *pack; /* the file that it was read from */
};

/* A file that --keep-going left out, now or when a pack was made. */
struct skipped_file {
        const char *file;
        const char *cause;
};

struct packed {
        size_t pack_count;
        VEC(struct packed_place) places;
        VEC(struct frame) frames;
        VEC(struct function) functions;
        TABLE(struct packed_error) errors;
        TABLE(struct packed_listing) listings;
        VEC(struct instruction) instructions;
        TABLE(struct packed_source) sources;
        TABLE(struct packed_variable)
        variables; /* naming the locks adds those of other documents */
        VEC(struct packed_part) parts;
        VEC(struct skipped_file) skipped;
        unsigned flags; /* the pack_flags that any was made with */
};

enum pack_flag {
        PACKED_WITH_SKID = 1 << 0,
        PACKED_WITH_BFD_LINES = 1 << 1,
        PACK_FLAGS_ALL = (1 << 2) - 1,
};

void packed_init(struct packed *packed);
void packed_deinit(struct packed *packed);

#endif
