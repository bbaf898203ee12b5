/* PAPI's postfix formulas of presets, such as "N0|N1|2|*|+|". */
#ifndef LIB_EVENT_FORMULA_H
#define LIB_EVENT_FORMULA_H

#include "psprof/event.h"

/* Gives each of count terms its factor. False unless the formula is a weighted sum of them. */
bool formula_factors(const char *postfix, size_t count, double factors[EVENT_PARTS_MAX]);

#endif
