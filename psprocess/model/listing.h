/* A function's instructions and source, with their samples. */
#ifndef PSPROCESS_MODEL_LISTING_H
#define PSPROCESS_MODEL_LISTING_H

#include "psprocess/model/profile.h"

#define INSTRUCTION_BYTES_MAX 16

enum flow { FLOW_NEXT, FLOW_CALL, FLOW_BRANCH, FLOW_JUMP, FLOW_INDIRECT_JUMP, FLOW_RETURN };

struct instruction {
        uint64_t address;
        unsigned char bytes[INSTRUCTION_BYTES_MAX];
        unsigned size;
        const char *text; /* with its target named */
        enum flow flow;
        uint64_t target; /* 0 if none */
        bool accesses_memory;
        const char *file;
        uint32_t line;
        /* Set by analysis: */
        struct weight *weights; /* one for each event */
        bool hot;
};

struct block {
        uint32_t first; /* instruction */
        uint32_t count;
        uint32_t loop; /* the innermost that holds it, or NO_INDEX */
        struct weight *weights;
};

struct loop {
        uint32_t first_block;
        uint32_t last_block;
        uint32_t depth; /* from 1 */
        struct weight *weights;
};

struct source_line {
        uint32_t number;
        const char *text; /* NULL if the file was not found */
        struct weight *weights;
        bool hot;
};

/* The lines of one file; their numbers may skip. */
struct source_excerpt {
        const char *file;
        const char *problem; /* not found, or newer than the binary; or NULL */
        VEC(struct source_line) lines;
};

struct listing {
        uint32_t function;
        const char *problem; /* why there are no instructions, or NULL */
        struct weight *weights;
        VEC(struct instruction) instructions;
        VEC(struct block) blocks;
        VEC(struct loop) loops;
        VEC(struct source_excerpt) sources;
};

typedef VEC(struct listing) listing_vec;

void listings_deinit(listing_vec *listings);

#endif
