/* The threads of a timed index. */
#ifndef PSPROCESS_VIEW_TIME_TIMED_THREADS_H
#define PSPROCESS_VIEW_TIME_TIMED_THREADS_H

#include "psprocess/view/time/timed_index.h"

/* Sets the index's threads, in no order, with its split, has_pool and is_partial. Gives each label
 * set that has timed samples its thread, in an array that the caller frees. */
uint32_t *timed_threads_add(struct timed_index *index, const struct report *report,
                            const struct timed_limits *limits);

#endif
