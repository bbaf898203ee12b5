/* Merging a pack's code. Each thing enters the profile when a kept sample needs it. */
#ifndef PSPROCESS_READ_MERGE_CODE_H
#define PSPROCESS_READ_MERGE_CODE_H

#include "psprocess/read/merge.h"

struct code_merge {
        struct merge *merge;
        const struct pack *pack;
        struct profile tree; /* has the pack's locations and stacks, and owns nothing */
        struct stack_copier stacks;
        index_vec modules, functions; /* the profile's index plus one, or 0 */
};

/* It points into itself, so it must not be copied. */
void code_merge_init(struct code_merge *code, struct merge *merge, const struct pack *pack);
void code_merge_deinit(struct code_merge *code);

/* The profile's index for one of the pack's. */
uint32_t code_merge_module(struct code_merge *code, uint32_t module);
uint32_t code_merge_stack(struct code_merge *code, uint32_t stack);
/* Adds the errors, listings, sources and variables of the modules that were needed. */
void code_merge_finish(struct code_merge *code);

#endif
