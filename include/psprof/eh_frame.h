/* The bounds of functions according to .eh_frame, which stripping leaves in place. */
#ifndef PSPROF_EH_FRAME_H
#define PSPROF_EH_FRAME_H

#include "psprof/by_start.h"
#include "psprof/elf.h"

struct eh_frame_index;

/* The file must outlive the result, which is empty if there is no table that can be read. */
struct eh_frame_index *eh_frame_index_create(Elf *elf);
/* Takes NULL too. */
void eh_frame_index_destroy(struct eh_frame_index *table);

/* Where the functions start, in order. */
struct by_start eh_frame_index_starts(const struct eh_frame_index *table);
/* The size of the function at that index, or 0. */
uint64_t eh_frame_index_size(struct eh_frame_index *table, size_t index);

#endif
