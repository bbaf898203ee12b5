/* Keeping the lines of discarded functions away from live code. */
#ifndef PSPROCESS_SYMBOLS_LINE_PROGRAMS_H
#define PSPROCESS_SYMBOLS_LINE_PROGRAMS_H

#include <stddef.h>

/* Linkers leave those lines at address 0, from where they can reach into live code, and libdw sorts
 * all of a unit's lines together, so nothing tells them apart afterwards. This changes each
 * DW_LNE_set_address 0 in a private copy of .debug_line to an address beyond any code. Units of
 * DWARF 2 to 5 are changed, and others left alone. ident is the file's e_ident. */
void line_programs_move_discarded(unsigned char *bytes, size_t size, const char *ident);

#endif
