/* The index of a DWARF package, a .dwp file: where each unit's part of each section lies. */
#ifndef PSPROCESS_SYMBOLS_PACKAGE_INDEX_H
#define PSPROCESS_SYMBOLS_PACKAGE_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The sections that a unit's scopes need. */
enum unit_section { UNIT_INFO, UNIT_ABBREV, UNIT_STR_OFFSETS, UNIT_RNGLISTS, UNIT_SECTION_COUNT };

struct unit_part {
        uint32_t offset;
        uint32_t size; /* 0 if the unit has none */
};

/* Looks a unit up in .debug_cu_index, of GNU's version 2 or of DWARF 5, in this machine's byte
 * order. Any bytes are safe to give. The caller checks the parts against their sections. */
bool package_index_find(const unsigned char *index, size_t size, uint64_t unit_id,
                        struct unit_part parts[UNIT_SECTION_COUNT]);

#endif
