/* Finding the functions that a user means by a name, a place or a glob. */
#ifndef PSPROCESS_VIEW_FUNCTION_SEARCH_H
#define PSPROCESS_VIEW_FUNCTION_SEARCH_H

#include "psprocess/view/report.h"

/* Appends representatives, in the order of their labels. The first of these to match anything
 * decides: a label; a name or symbol; a name without its parameters; the same without its scope;
 * the same without template arguments; the name as people type it, in any letter case; FILE:LINE;
 * a glob. With no match, the error suggests the nearest names. */
bool functions_find(const struct report *report, const char *wanted, index_vec *found,
                    struct error *err);

/* The same for each of several names, and each function once. In a comparison, a name needs to
 * match on one side only. */
bool functions_find_each(const struct report *report, const string_vec *names, index_vec *found,
                         struct error *err);

/* Whether wanted is the name of a function that is known only from a call to it. */
bool functions_match_callee(struct names *names, const char *callee, const char *wanted);

#endif
