/* The calling-context tree, which holds each chain of callers once. */
#ifndef PSRUN_RECORD_CALLS_H
#define PSRUN_RECORD_CALLS_H

#include "psprof/table.h"
#include "psrun/space/image.h"

#define NO_CALL UINT32_MAX

/* Why a stack does not reach the start of its thread. */
enum stack_cut { CUT_NONE, CUT_COPY, CUT_DEPTH, CUT_RULES, CUT_REGISTERS };

/* A node is its own key in a table, where a parent comes before its children. */
struct call {
        struct place place; /* no image in the root that marks a cut */
        uint32_t parent;
        uint32_t cut;
};

typedef VEC(struct place) place_vec;

struct calls {
        struct table nodes;
        VEC(uint32_t) last_path; /* of the latest stack, outermost first */
};

void calls_init(struct calls *calls);
void calls_deinit(struct calls *calls);

/* Adds a chain of callers, given innermost first. Gives the innermost's index, or NO_CALL. */
uint32_t calls_add(struct calls *calls, const place_vec *callers, enum stack_cut cut);

#endif
