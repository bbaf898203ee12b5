/* Numbers for a profile's parts that follow their content, and not the order of reading. */
#ifndef PSPROCESS_VIEW_NUMBERING_H
#define PSPROCESS_VIEW_NUMBERING_H

#include "psprof/profile.h"

struct report;

/* Numbers run from 0 without gaps. Items that no output could tell apart share one. */
struct numbering {
        uint32_t *number_of; /* by index in the profile */
        uint32_t *index_of;  /* by number */
        uint32_t count;
};

struct numberings {
        struct numbering modules; /* the runs' own executables first */
        struct numbering functions;
        struct numbering locations; /* by the function that holds them, then by address */
        struct numbering stacks;
};

/* Numbers the modules and functions. */
void numberings_init(struct numberings *numbers, const struct report *report);
/* Numbers the locations and stacks too. */
void numberings_add_stacks(struct numberings *numbers, const struct profile *profile);
void numberings_deinit(struct numberings *numbers);

/* NO_INDEX stays NO_INDEX. */
static inline uint32_t number_of(const struct numbering *numbering, uint32_t index)
{
        return index == NO_INDEX ? NO_INDEX : numbering->number_of[index];
}

/* The number of the function whose machine code holds the location. */
static inline uint32_t number_of_holder(const struct numberings *numbers,
                                        const struct profile *profile, uint32_t location)
{
        return number_of(&numbers->functions,
                         outermost_frame(profile, &profile->locations.items[location])->function);
}

#endif
