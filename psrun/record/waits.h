/* The labels of files and locks, of which a document has a bounded number. */
#ifndef PSRUN_RECORD_WAITS_H
#define PSRUN_RECORD_WAITS_H

#include "psprof/profile.h"

/* All zeroes is empty. */
struct wait_names {
        struct table
                waiting; /* the samples so far of those that have no label yet, by their hash */
        size_t late[LABEL_COUNT]; /* how many got one when the first room was used up */
};

static inline void wait_names_deinit(struct wait_names *names)
{
        table_deinit(&names->waiting);
        *names = (struct wait_names){0};
}

/* The index of a value of LABEL_FILE, LABEL_LOCK or LABEL_HELD_LOCK for so many samples. Once there
 * are many, it is that of the file's folder or of all the rest, and *is_pooled is set. */
uint32_t wait_names_add(struct wait_names *names, struct profile *profile, enum label label,
                        struct label_value value, uint64_t samples, bool *is_pooled);

#endif
