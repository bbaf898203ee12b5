/* Recipes: the registers with which a function will return, in terms of the registers and the stack
 * before one of its instructions. They do the job of unwinding rules.
 *
 * A return has a known recipe, and each instruction's follows from the next one's by substitution.
 * That needs neither the function's start nor a symbol. It takes the program to be sound: a callee
 * gives back the stack pointer and whatever its caller relies on, and a store to an address that
 * cannot be followed does not hit a saved register. */
#ifndef PSRUN_UNWIND_CODE_RECIPE_H
#define PSRUN_UNWIND_CODE_RECIPE_H

#include "psrun/unwind/code/effects.h"
#include "psrun/unwind/frame.h"

#define TERM_LOADS_MAX 2

/* base + index + offsets[0]; then, for each load, the word at that address plus the next offset. */
struct stack_term {
        uint8_t base; /* NO_REGISTER if the value is unknown */
        uint8_t index;
        uint8_t loads;
        /* The register is yet to be pushed on the way, so its slot may not be filled. */
        bool awaits_push;
        int32_t offsets[TERM_LOADS_MAX + 1];
};

#define PRESERVED_MAX 11
enum { TERM_PC, TERM_STACK_POINTER, TERM_PRESERVED, TERM_COUNT = TERM_PRESERVED + PRESERVED_MAX };

/* It has no padding, so that equal recipes have equal bytes. */
struct recipe {
        struct stack_term terms[TERM_COUNT]; /* the ABI's preserved registers in rising order */
        uint32_t
                untouched; /* the other registers that keep their values. Assembly relies on some */
        uint32_t used;     /* the registers on which any of this depends */
};

/* That of a return, or of a jump that serves as one. */
struct recipe recipe_of_return(const struct abi *abi, unsigned via, int32_t popped);
/* That of a jump through a register: it leads to the jump's destination, and not to a caller. */
struct recipe recipe_of_jump(const struct abi *abi, unsigned via);

/* False if the recipe is certainly the same before the instruction as after it. */
bool recipe_may_change(const struct recipe *recipe, const struct effects *effects);
/* From after the instruction to before it. False if the pc or the stack pointer becomes unknown. */
bool recipe_step_back(struct recipe *recipe, const struct abi *abi, const struct effects *effects);

/* Whether the return address is where a call has just left it, as at a function's start. */
bool recipe_is_frameless(const struct recipe *recipe, const struct abi *abi);
/* Whether the two look for the return address in places that cannot be the same. */
bool recipes_conflict(const struct recipe *first, const struct recipe *second);

/* Turns frame into what it will be then. On failure only its record of what it lacked changes. */
bool recipe_apply(const struct recipe *recipe, struct machine_frame *frame);

#endif
