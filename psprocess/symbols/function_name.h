/* Plainer forms of a function's demangled name. */
#ifndef PSPROCESS_SYMBOLS_FUNCTION_NAME_H
#define PSPROCESS_SYMBOLS_FUNCTION_NAME_H

#include "psprof/names.h"

/* Without the suffix of a copy or part that the compiler made, which another build may lack:
 * "relax" of "relax.constprop.0", and "f(int)" of "f(int) [clone .cold]". */
const char *function_source_name(struct names *names, const char *name);

/* Without result type, template arguments and parameters: "ns::f" of "T ns::f<T>(int) const". */
const char *function_short_name(struct names *names, const char *name);

/* The standard's spelling of PMPI_Send, mpi_send_, mpi_send_f08ts_ and ompi_send_f; else name. */
const char *function_mpi_name(struct names *names, const char *name);

/* As its source or manual spells it: "dgemm" of "dgemm_", "memcmp" of "__memcmp_avx2_movbe". */
const char *function_typed_name(struct names *names, const char *name);
/* The same for a JIT map's entry: "fib" of "JS:*fib /a.js:1", "py::fib:/a.py" or "int fib(int)". */
const char *function_jit_name(struct names *names, const char *name);

#endif
