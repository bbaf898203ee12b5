/* A function's instructions and source, with their samples. */
#ifndef PSPROCESS_CODE_LISTING_H
#define PSPROCESS_CODE_LISTING_H

#include "psprof/profile.h"

/* Strings are in the profile's pool. Weights, one for each event, belong to the report. */

/* Where the cycles of some code went. The parts, in cycles, add up to the whole. */
struct cycle_account {
        double cycles;
        double instructions;
        double executing;
        double *misses;     /* one for each of the stalls' kinds */
        double unexplained; /* may be negative */
};

/* Blocks follow the order of the instructions, and hold them all. */
struct block {
        uint32_t first; /* instruction */
        uint32_t count;
        uint32_t loop;    /* the innermost that holds it, or NO_INDEX */
        uint32_t next[2]; /* the blocks that it falls into and jumps to, or NO_INDEX */
        struct weight *weights;
};

/* A loop comes before those inside it. Blocks between its first and last may lie outside it. */
struct loop {
        uint32_t header; /* the block at which it is entered; NO_INDEX if by an indirect jump */
        uint32_t first_block;
        uint32_t last_block;
        uint32_t block_count;
        uint32_t parent;        /* NO_INDEX at depth 1 */
        uint32_t depth;         /* from 1 */
        struct weight *weights; /* with the loops inside it */
};

struct source_line {
        uint32_t number;
        const char *text; /* NULL if the file was not found */
        struct weight *weights;
        bool hot;
};

/* The lines of one file; their numbers may skip. */
struct source_excerpt {
        const char *file;    /* NULL for the samples that have no line */
        const char *problem; /* not found, or newer than the binary; or NULL */
        VEC(struct source_line) lines;
};

struct miss_kind {
        const char *label;
        uint32_t event;
        double cost_cycles;
};

struct stalls {
        double issue_width;
        VEC(struct miss_kind) kinds;
        struct cycle_account whole;
        VEC(struct cycle_account) blocks; /* one for each of the listing's */
};

/* One row of two listings side by side. Either instruction may be NO_INDEX. */
struct instruction_pair {
        uint32_t base;
        uint32_t current;
        double base_amount; /* a run, of the compared event */
        double current_amount;
        bool real; /* they differ beyond sampling noise */
};

struct listing {
        uint32_t function;
        const struct weight *own; /* of its own machine code, known before decoding */
        const char *problem;      /* why there are no instructions, or NULL */
        struct weight *weights;
        enum instruction_set instruction_set;
        VEC(struct instruction) instructions;
        VEC(struct block) blocks;
        VEC(struct loop) loops;
        VEC(struct source_excerpt) sources; /* the function's own file first */
        struct stalls *stalls;              /* for --stalls */
        /* In a comparison: the same function among the base's listings, or NULL. A function that
         * only the base has gets an empty listing of UNKNOWN_FUNCTION. */
        const struct listing *base;
        VEC(struct instruction_pair) pairs;
};

typedef VEC(struct listing) listing_vec;

void listings_deinit(listing_vec *listings);

/* By number. */
int source_lines_compare(const void *left, const void *right);

/* The instruction whose bytes hold the address, or NO_INDEX. */
uint32_t listing_find_instruction(const struct listing *listing, uint64_t address);
/* Whether the block lies in the loop, or in one inside it. NO_INDEX is the whole function. */
bool listing_loop_holds(const struct listing *listing, uint32_t loop, uint32_t block);

#endif
