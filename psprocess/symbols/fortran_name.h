/* The symbols of Fortran's module and contained procedures. */
#ifndef PSPROCESS_SYMBOLS_FORTRAN_NAME_H
#define PSPROCESS_SYMBOLS_FORTRAN_NAME_H

#include <stdbool.h>

/* "solver::relax" for what gfortran, flang or Intel's compilers made of that, with any suffix that
 * follows a dot; else NULL. The caller frees it. */
char *fortran_demangle(const char *symbol);

/* Whether it has Intel's form, "solver_mp_relax_", which an external procedure may have too. */
bool fortran_is_ambiguous(const char *symbol);

#endif
