/* An image's unwinding rules, worked out by libdw once for each address. */
#ifndef PSRUN_UNWIND_RULES_H
#define PSRUN_UNWIND_RULES_H

#include "psrun/space/image.h"
#include "psrun/unwind/code/paths.h"
#include "psrun/unwind/expression.h"

/* The canonical frame address (CFA) is the caller's stack pointer at the call. */
enum rule_kind {
        RULE_UNDEFINED,
        RULE_REGISTER, /* the register source, plus offset */
        RULE_CFA,
        RULE_SAVED,            /* in memory at the CFA plus offset */
        RULE_SAVED_EXPRESSION, /* in memory where the expression says */
        RULE_VALUE_EXPRESSION,
};

/* How to get one of the caller's values. */
struct rule {
        uint8_t kind;
        uint8_t target; /* the register that it restores */
        uint8_t source;
        uint8_t operation_count;
        int32_t offset; /* for an expression, the index of its first operation */
};

/* What holds at one address. Preserved registers that have no rule keep their values. */
struct frame_rules {
        struct elf_address address;
        struct elf_address row_start; /* from where the same rules hold */
        bool found;
        bool is_signal_frame;
        bool is_call_known : 1; /* these two are for rules_allow_return */
        bool ends_call : 1;
        uint8_t count;
        uint32_t first; /* its rules for registers, in rules */
        struct rule cfa;
        struct rule return_address; /* undefined at the start of a thread */
};

/* The arrays move when another address of the image is looked up. */
struct rules_view {
        struct frame_rules frame;
        const struct rule *rules;
        const struct dwarf_operation *operations;
};

/* False if the image, a file or the vDSO, has no rules for the address. */
bool rules_find(struct image *image, const struct abi *abi, struct elf_address address,
                struct rules_view *view);
/* Whether a call ends with the byte at address, or a signal handler returns just past it. The image
 * is a file or the vDSO. */
bool rules_allow_return(struct image *image, const struct abi *abi, struct elf_address address);
/* Whether they are those of a function's first instruction. */
bool rules_are_frameless(const struct abi *abi, const struct rules_view *view);
/* Whether the code is marked as LEFT_OUT_OF_STACKS. */
bool rules_is_left_out(struct image *image, struct elf_address address);
/* For code that has no rules. NULL if the image has no instructions to read. */
struct code_paths *rules_code_paths(struct image *image, const struct abi *abi);
/* Whether the address is in a PLT. */
bool rules_is_stub(struct image *image, struct elf_address address);
/* The call that returns to an address, if there is one. */
enum call_form rules_call_before(struct image *image, struct elf_address return_address,
                                 struct elf_address *target);

#endif
