/* Where OpenMP's regions were opened from.
 *
 * A worker's stack ends in the run-time, below the region's body. The thread that opened the region
 * runs the same body under its full stack, and the part of that stack above the body is an anchor.
 * A worker's sample belongs under the anchors of the openers that shared the longest path of
 * functions with it, from the body inward. */
#ifndef PSPROCESS_TRANSFORM_ANCHORS_H
#define PSPROCESS_TRANSFORM_ANCHORS_H

#include "psprof/profile.h"

struct anchor_weight {
        uint32_t path;
        uint32_t event; /* or the number of events, for the samples of all */
        uint32_t anchor;
        uint32_t unused;
        double samples;
};

struct anchor_table {
        const struct profile *profile;
        struct table paths;
        TABLE(struct anchor_weight) weights; /* by path, event and content */
        uint64_t *hashes;                    /* by stack; they don't follow the order of reading */
        uint32_t *of_stack;                  /* of an opener's in a body, else NO_INDEX */
};

struct anchor_range {
        const struct anchor_weight *first;
        size_t count;
        double samples;
};

/* Of the stacks that the profile has now, which must have contexts. */
void anchors_init(struct anchor_table *anchors, const struct profile *profile);
void anchors_deinit(struct anchor_table *anchors);

/* Those of a worker's sample. Fills nodes with its own, from its leaf to its body. */
struct anchor_range anchors_find(const struct anchor_table *anchors, const struct sample *sample,
                                 index_vec *nodes);

#endif
