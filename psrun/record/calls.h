/* The calling-context tree, which holds each chain of callers once. */
#ifndef PSRUN_RECORD_CALLS_H
#define PSRUN_RECORD_CALLS_H

#include "psprof/table.h"
#include "psrun/record/image.h"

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

static inline void calls_init(struct table *calls)
{
        table_init(calls, sizeof(struct call), sizeof(struct call));
}

/* Adds a chain of callers, given innermost first. Gives the innermost's index, or NO_CALL. */
static inline uint32_t calls_add(struct table *calls, const place_vec *callers, enum stack_cut cut)
{
        struct call call = {.parent = NO_CALL, .cut = cut};

        if (cut != CUT_NONE)
                call.parent = table_index_of(calls, table_insert(calls, &call, NULL));
        call.cut = CUT_NONE;
        for (size_t i = callers->count; i-- > 0;) {
                call.place = callers->items[i];
                call.parent = table_index_of(calls, table_insert(calls, &call, NULL));
        }
        return call.parent;
}

#endif
