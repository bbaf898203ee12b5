/* The DWARF expressions of unwinding rules, as signal frames, PLTs and realigned stacks have. */
#ifndef PSRUN_UNWIND_EXPRESSION_H
#define PSRUN_UNWIND_EXPRESSION_H

#include "psrun/unwind/frame.h"

struct dwarf_operation {
        uint8_t code;    /* DW_OP_... */
        uint32_t offset; /* in the encoded expression, for branches */
        uint64_t operands[2];
};

/* False if it is malformed, runs too long, or needs something that frame lacks. */
bool expression_evaluate(const struct dwarf_operation *operations, size_t count,
                         struct machine_frame *frame, uint64_t cfa, uint64_t *result);

#endif
