/* Names for the functions whose DWARF has no linkage name, and whose plain name says nothing. */
#ifndef PSPROCESS_SYMBOLS_ENTRY_NAME_H
#define PSPROCESS_SYMBOLS_ENTRY_NAME_H

#include <elfutils/libdw.h>

#include "psprocess/symbols/places.h"

/* An attribute of the entry, or of the declaration that it completes; NULL or 0 if it has none. */
const char *entry_string(Dwarf_Die *entry, unsigned name);
uint32_t entry_number(Dwarf_Die *entry, unsigned name);
const char *entry_linkage_name(Dwarf_Die *entry);
/* The entry that first declared a function, given any copy or inlined call of it. */
Dwarf_Die entry_declaration(Dwarf_Die entry);

/* For an operator(): its name with those of the scopes around it, "f()::{lambda#2}::operator()", in
 * which a function's lambdas are numbered in the order of the source. *type gets the lambda or the
 * class. NULL if the DWARF does not say what it belongs to. */
const char *entry_qualified_name(Dwarf_Die *declaration, struct names *names, Dwarf_Die *type);

#endif
