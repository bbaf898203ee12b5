/* Whose a sample is, in a profile with activities: its use, its own function and its call site. */
#ifndef PSPROCESS_VIEW_ATTRIBUTION_H
#define PSPROCESS_VIEW_ATTRIBUTION_H

#include "psprocess/view/report.h"

static inline uint32_t label_value_of(const struct profile *profile, uint32_t set, enum label label)
{
        return profile->label_sets.items[set].values[label];
}

static inline enum thread_role thread_role_of(const struct profile *profile, uint32_t thread)
{
        return profile->labels[LABEL_THREAD].items[thread].role;
}

/* For a query's sets: those whose activity, or use, has its bit in values. The caller frees them.
 */
bool *sets_with(const struct profile *profile, enum label label, unsigned values);
/* Fills in the report's own places and owners. */
void owners_find(struct report *report);

static inline const struct frame *own_frame(const struct report *report, uint32_t stack)
{
        return &report->profile->frames.items[report->own_places[stack].frame];
}

/* Of a stack's own place: "solve:/src/solve.c:49", or "solve+0x4d". */
const char *site_label(const struct report *report, uint32_t stack);
/* "at solve.c:49", or "in solve". */
const char *site_brief(const struct report *report, uint32_t stack);
/* A function's label, without its types if that is long. */
const char *brief_name(const struct report *report, const char *label);

#endif
