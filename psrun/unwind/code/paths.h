/* The frames of code that has no unwinding rules, from its paths to a return.
 *
 * The first question about a function decodes all that can run from there on, and gives each of
 * those instructions its recipe. Later questions are looked up. */
#ifndef PSRUN_UNWIND_CODE_PATHS_H
#define PSRUN_UNWIND_CODE_PATHS_H

#include "psrun/unwind/code/recipe.h"

struct code_source {
        /* Copies the code at address, as much of size bytes as there is, and gives how much. */
        size_t (*read)(void *owner, uint64_t address, unsigned char *bytes, size_t size);
        void *owner;
        bool may_change;
};

/* How a path ends. All but the first are for code from which no return can be followed, because a
 * computed jump, or a call that may not come back, is in the way. */
enum way {
        WAY_RETURN,     /* every path that can be followed agrees */
        WAY_JUMP,       /* at a jump whose destination is already in a register or on the stack */
        WAY_NEXT_BLOCK, /* supposing that the code after the obstacle has the same frame */
        WAY_TAIL_CALL,  /* supposing that the jump leaves the function */
        WAY_COUNT,
};

struct code_paths;

struct code_paths *code_paths_create(const struct abi *abi, struct code_source source);
/* Takes NULL too. */
void code_paths_destroy(struct code_paths *paths);

/* The recipe before the instruction at address, or NULL. It is valid until the next call. */
const struct recipe *code_paths_find(struct code_paths *paths, uint64_t address, enum way way);
/* How far below its frame pointer the function that begins at start puts the stack pointer, before
 * its first call or jump. False if it sets none by then. */
bool code_paths_frame_bytes(struct code_paths *paths, uint64_t start, uint64_t *bytes);
/* Whether the code there never returns, and runs straight into a trap or a last call. */
bool code_paths_is_dead_end(struct code_paths *paths, uint64_t address);

#endif
