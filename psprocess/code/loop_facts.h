/* What a loop's machine code shows. Its inner loops are left out. */
#ifndef PSPROCESS_CODE_LOOP_FACTS_H
#define PSPROCESS_CODE_LOOP_FACTS_H

#include "psprocess/code/chain.h"

/* An instruction may have several. */
enum loop_trait {
        TRAIT_ANY,
        TRAIT_FLOAT, /* these five are the kinds, of which it has one */
        TRAIT_INTEGER,
        TRAIT_MOVE,
        TRAIT_BRANCH,
        TRAIT_CALL,
        TRAIT_SCALAR_FLOAT, /* and it has a vector form, unlike those of x87 */
        TRAIT_VECTOR,       /* it computes on vectors, or streams them from or to memory */
        TRAIT_DIVISION,
        TRAIT_ROOT,
        TRAIT_DIVIDER, /* either of those */
        TRAIT_ATOMIC,
        TRAIT_GATHER,
        TRAIT_LOAD,
        TRAIT_STORE,
        TRAIT_SPILL, /* a load or store has one of the next seven: to or from the stack, */
        TRAIT_FIXED, /* at any other address that stays the same, */
        TRAIT_SHORT_STRIDE,
        TRAIT_LONG_STRIDE,
        TRAIT_VARIABLE_STRIDE,
        TRAIT_INDIRECT,
        TRAIT_UNKNOWN_STRIDE,
        TRAIT_CROSSES,      /* a long or variable stride, which is short in the loop around it */
        TRAIT_FOLLOWS,      /* the other way round */
        TRAIT_FIXED_UPDATE, /* the loop both loads and stores that fixed address */
        TRAIT_COUNT,
};

/* For scripts; NULL for those that only serve the diagnosis. */
extern const char *const loop_trait_words[TRAIT_COUNT];

#define TRAIT_BIT(trait) (1U << (trait))

struct loop_facts {
        uint32_t counts[TRAIT_COUNT];
        uint32_t bytes[TRAIT_COUNT]; /* that they load or store */
        /* Of the first event: the loop's samples that fell on such an instruction or just after it,
         * where an interrupt lands; and the part of its instructions that those places are. */
        double sample_shares[TRAIT_COUNT];
        double code_shares[TRAIT_COUNT];
        uint16_t vector_bits; /* the widest, or 0 for a scalar loop */
        bool is_baseline;     /* its floating-point and vector code is all SSE, or all Neon */
        bool has_sampled_call;
        bool counts_on_stack; /* and in no register, as unoptimised code does */
        int64_t longest_stride;
        struct dependency_chain chain;
};

struct loop_facts loop_facts_find(const struct routine_code *code, uint32_t loop);

#endif
