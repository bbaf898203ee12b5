/* What each stack shows of its activity, by the rules. */
#ifndef PSPROCESS_TRANSFORM_CONTEXTS_H
#define PSPROCESS_TRANSFORM_CONTEXTS_H

#include "psprocess/transform/rules.h"
#include "psprof/profile.h"

/* Gives a context to each of a symbolized profile's stacks that has none yet. */
void contexts_extend(struct profile *profile, const struct activity_rules *rules);

/* The function whose machine code holds a stack's last node. */
static inline uint32_t stack_function(const struct profile *profile, uint32_t stack)
{
        return outermost_frame(profile, stack_location(profile, stack))->function;
}

#endif
