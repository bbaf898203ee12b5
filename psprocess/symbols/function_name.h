/* Plainer forms of a function's demangled name. */
#ifndef PSPROCESS_SYMBOLS_FUNCTION_NAME_H
#define PSPROCESS_SYMBOLS_FUNCTION_NAME_H

#include "psprof/names.h"

/* Without the suffix of a copy or part that the compiler made, which another build may lack:
 * "relax" of "relax.constprop.0", and "f(int)" of "f(int) [clone .cold]". */
const char *function_source_name(struct names *names, const char *name);

/* Without result type, template arguments and parameters: "ns::f" of "T ns::f<T>(int) const". */
const char *function_short_name(struct names *names, const char *name);

#endif
