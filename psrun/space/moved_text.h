/* Code that a program has copied from its files to anonymous memory at the same addresses, as is
 * done to put it on huge pages. */
#ifndef PSRUN_SPACE_MOVED_TEXT_H
#define PSRUN_SPACE_MOVED_TEXT_H

#include "psrun/space/image.h"
#include "psrun/space/ranges.h"

/* Whether the memory has no file with a name, as such a copy has not. */
bool moved_text_may_be_in(const struct mapping_record *mapping);

/* Appends the ranges, owned by images, in which a running process has the very bytes of a file
 * whose other segments lie around them. Each counts as a use of its image, for the caller to give
 * up. */
void moved_text_find(struct images *images, int32_t pid, range_vec *found);

#endif
