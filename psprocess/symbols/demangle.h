/* Symbols as their programmers wrote them. */
#ifndef PSPROCESS_SYMBOLS_DEMANGLE_H
#define PSPROCESS_SYMBOLS_DEMANGLE_H

#include "psprof/names.h"

/* The readable name of a C++, Rust, D or Fortran symbol, with any suffix kept; any other symbol
 * as it is. The result is in names. */
const char *demangle_symbol(struct names *names, const char *symbol);

#endif
