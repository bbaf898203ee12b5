/* How the addresses of a loop's loads and stores change from one iteration to the next. */
#ifndef PSPROCESS_CODE_STRIDES_H
#define PSPROCESS_CODE_STRIDES_H

#include "psprocess/code/loop_body.h"

/* Of two, the later wins when they are combined. */
enum stride_kind {
        STRIDE_CONSTANT,
        STRIDE_VARIABLE, /* the same each time, but known only when the program runs */
        STRIDE_UNKNOWN,
        STRIDE_INDIRECT, /* it comes from a load whose own address changes */
};

struct stride {
        enum stride_kind kind;
        int64_t bytes; /* of a constant one */
};

static inline bool stride_is_zero(struct stride stride)
{
        return stride.kind == STRIDE_CONSTANT && stride.bytes == 0;
}

struct loop_strides {
        struct stride
                *accesses; /* one for each of the listing's instructions; the caller frees it */
        bool counts_in_register; /* some register changes by a fixed step, */
        bool counts_on_stack;    /* or some cell of the stack does */
};

/* An access inside an inner loop is taken at that loop's first iteration. */
struct loop_strides strides_find(const struct loop_body *body);

#endif
