/* Giving spooled samples back to their document. */
#ifndef PSPROCESS_TRANSFORM_POOL_RESTORE_H
#define PSPROCESS_TRANSFORM_POOL_RESTORE_H

#include "psprof/profile.h"

/* Takes the weight from the samples that spooled ones refer to, since those will bring it back. */
void restore_begin(struct profile *profile);
/* Drops those samples, and the spool. */
void restore_end(struct profile *profile);

/* The labels of base, and those that added has. */
struct label_set labels_join(const struct profile *profile, uint32_t base, uint32_t added);

/* Gives the document a copy of so many of a record's timed samples. They still refer to samples
 * without an owner. */
void restore_times(const struct profile *profile, struct document *document,
                   struct timeline *spooled, size_t count);
bool restore_document(struct profile *profile, struct document *document, size_t timed_samples,
                      struct error *err);

#endif
