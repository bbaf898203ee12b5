/* The part of a variable that a lock is, by the debug information's types. */
#ifndef PSPROCESS_SYMBOLS_MEMBERS_H
#define PSPROCESS_SYMBOLS_MEMBERS_H

#include "psprocess/symbols/dwarf_file.h"
#include "psprof/table.h"
#include "psprof/text.h"

/* The types of the variables that were asked for. */
struct variable_types {
        struct table by_address;
};

void variable_types_init(struct variable_types *types);
void variable_types_deinit(struct variable_types *types);
void variable_types_want(struct variable_types *types, uint64_t address);
/* What it finds is valid while the file is open. */
void variable_types_find(struct variable_types *types, const struct dwarf_file *file);

/* Appends the way to an offset in the variable at address, such as ".buckets[3].lock", and gives
 * what is left of the offset. It does not go into the lock itself. */
uint64_t variable_types_append_member(const struct variable_types *types, uint64_t address,
                                      uint64_t offset, text_buffer *name);

#endif
