/* The spool: each document's own samples, set aside between reading and pooling.
 *
 * Whether a rank stays whole, and what its subtotals are, shows only once the code has names, and
 * that follows the reading of all documents. Until then the profile has the samples of all ranks
 * added together, and the spool says in a few bytes a sample which rank had how much of each. It
 * moves to a temporary file when it grows large. */
#ifndef PSPROF_SPOOL_H
#define PSPROF_SPOOL_H

#include "psprof/timeline.h"

struct spooled_sample {
        uint32_t sample; /* an index into the profile's */
        uint32_t task;   /* among the document's */
        struct weight weight;
};

typedef VEC(struct spooled_sample) spooled_sample_vec;

/* All zeroes is the empty one. */
struct spool {
        VEC(unsigned char) bytes; /* those that follow the file's */
        uint64_t file_bytes;
        int fd; /* open if file_bytes is not 0 */
};

void spool_deinit(struct spool *spool);

static inline uint64_t spool_size(const struct spool *spool)
{
        return spool->file_bytes + spool->bytes.count;
}

/* Appends a record of the samples, and of the timeline's samples, without their events, and usage.
 */
bool spool_write(struct spool *spool, const spooled_sample_vec *samples,
                 const struct timeline *timeline, struct error *err);
/* Replaces the contents of those three by a record's. */
bool spool_read(const struct spool *spool, uint64_t offset, uint64_t size,
                spooled_sample_vec *samples, struct timeline *timeline, struct error *err);

#endif
