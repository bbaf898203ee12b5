/* The DWARF expressions of unwinding rules, as signal frames, PLTs and realigned stacks have. */
#ifndef PSRUN_RECORD_UNWIND_EXPRESSION_H
#define PSRUN_RECORD_UNWIND_EXPRESSION_H

#include "psrun/record/unwind/frame.h"

struct operation {
        uint8_t code;    /* DW_OP_... */
        uint32_t offset; /* in the encoded expression, for branches */
        uint64_t operands[2];
};

/* False if it is malformed, runs too long, or needs something that frame lacks. */
bool expression_evaluate(const struct operation *operations, size_t count, struct frame *frame,
                         uint64_t cfa, uint64_t *result);

#endif
