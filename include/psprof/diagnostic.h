/* Diagnostics: what limits a profile, as a code and its arguments. Reports show them as Notes. */
#ifndef PSPROF_DIAGNOSTIC_H
#define PSPROF_DIAGNOSTIC_H

#include <stdarg.h>

#include "psprof/diagnostic_table.h"
#include "psprof/names.h"

#define DIAGNOSTIC_ARGUMENTS_MAX 8

struct diagnostic {
        const char *text;
        const char *code;                                /* NULL in format 1 */
        const char *arguments[DIAGNOSTIC_ARGUMENTS_MAX]; /* as the text shows them; then NULL */
        double unsampled_seconds;                        /* CPU time missed for this cause */
        uint32_t repeats;                                /* how often it was added to its list */
};

typedef TABLE(struct diagnostic) diagnostic_list;

/* A row of diagnostic_table.h that is chosen at run time. It takes one string, or nothing. */
struct wording {
        const char *code;
        const char *format;
};

/* The strings of the result are in names. */
__attribute__((format(printf, 3, 0))) struct diagnostic
diagnostic_word(struct names *names, const char *code, const char *format, va_list arguments);
PRINTF_LIKE(3)
struct diagnostic diagnostic_make(struct names *names, const char *code, const char *format, ...);
struct diagnostic diagnostic_fill(struct names *names, struct wording wording,
                                  const char *argument);

/* All zeroes is the empty list. This copies the strings into names, and joins equal texts. */
void diagnostics_add(diagnostic_list *list, struct names *names, struct diagnostic added);
/* Whether the list has that row: by its code or, as format 1 has none, by its opening. */
bool diagnostics_have(const diagnostic_list *list, struct wording wording);

#endif
