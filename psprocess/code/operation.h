/* What an instruction does, in terms that are the same for every CPU. */
#ifndef PSPROCESS_CODE_OPERATION_H
#define PSPROCESS_CODE_OPERATION_H

#include "psprocess/code/listing.h"

/* General registers have their own numbers, and vector registers follow them. */
enum {
        REGISTER_STACK = 31,
        REGISTER_FIRST_VECTOR,
        REGISTER_COUNT = 64,
        REGISTER_MEMORY = REGISTER_COUNT, /* in a formula: the memory operand */
        REGISTER_NONE,
};

static inline uint64_t register_bit(unsigned number)
{
        return number < REGISTER_COUNT ? UINT64_C(1) << number : 0;
}

enum operation_kind {
        OPERATION_INTEGER,
        OPERATION_FLOAT,
        OPERATION_MOVE, /* also shuffles, conversions and the masking of vector registers */
        OPERATION_BRANCH,
        OPERATION_CALL,
        OPERATION_NOTHING,
};

/* The sum of the constant and of each register times its factor, modulo 2 to the 64th. */
struct linear_sum {
        uint8_t registers[2];
        uint64_t factors[2];
        uint64_t constant;
};

#define LINEAR_NOTHING ((struct linear_sum){{REGISTER_NONE, REGISTER_NONE}, {1, 1}})

static inline bool linear_sums_share_terms(const struct linear_sum *a, const struct linear_sum *b)
{
        return a->registers[0] == b->registers[0] && a->registers[1] == b->registers[1] &&
               (a->registers[1] == REGISTER_NONE || a->factors[1] == b->factors[1]);
}

static inline bool linear_sums_are_equal(const struct linear_sum *a, const struct linear_sum *b)
{
        return a->constant == b->constant && linear_sums_share_terms(a, b);
}

/* An integer result that can be followed through a loop. */
struct formula {
        uint8_t target;  /* REGISTER_NONE if there is none */
        bool is_product; /* its two terms are multiplied instead */
        struct linear_sum sum;
};

#define VECTOR_SCALABLE UINT16_MAX

struct operation {
        enum operation_kind kind;
        uint16_t vector_bits; /* 0 for a scalar one */
        uint8_t latency;      /* in cycles, of a typical CPU, and without a load's */
        bool is_division, is_root, is_atomic, is_gather;
        bool is_baseline; /* of the oldest vector unit: SSE without VEX, or Neon */
        bool is_x87;      /* floating-point that has no vector form, as for long double */
        uint64_t reads;   /* register_bits, without those of the address */
        uint64_t writes;
        bool loads, stores;
        uint16_t bytes;
        struct linear_sum address;
        struct formula result;
        struct formula comparison; /* its target is compared with its sum */
        uint8_t edge_if_equal; /* of a branch on equality: 1 plus the place in its block's next */
        struct formula step;   /* of a base register, after the access */
};

/* Any text gives some operation. */
struct operation operation_of(enum instruction_set set, const struct instruction *instruction);

/* For the CPUs' own files, which get an operation with its kind and latency from the instruction's
 * flow, and no operands. */
void operation_read_x86(const struct instruction *instruction, struct operation *operation);
void operation_read_aarch64(const struct instruction *instruction, struct operation *operation);

#endif
