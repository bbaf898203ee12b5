/* The longest chain of operations that each iteration of a loop must wait for in the one before. */
#ifndef PSPROCESS_CODE_CHAIN_H
#define PSPROCESS_CODE_CHAIN_H

#include "psprocess/code/loop_body.h"

struct dependency_chain {
        unsigned cycles; /* an iteration, by typical latencies; 0 if the loop has several paths */
        bool is_float;
};

struct dependency_chain chain_find(const struct loop_body *body);

#endif
