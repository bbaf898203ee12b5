/* A growable string, and the handling of users' text, which may hold any bytes. */
#ifndef PSPROF_TEXT_H
#define PSPROF_TEXT_H

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#include "psprof/error.h"
#include "psprof/vec.h"

/* All zeroes is the empty string. Release it with vec_deinit or AUTO_VEC. */
typedef VEC(char) text_buffer;

void text_append(text_buffer *text, const char *bytes, size_t size);
PRINTF_LIKE(2) void text_printf(text_buffer *text, const char *format, ...);
__attribute__((format(printf, 2, 0))) void text_vprintf(text_buffer *text, const char *format,
                                                        va_list arguments);
/* In a function like printf: appends its own format and arguments. */
#define text_printf_rest(text, format)                                                             \
        do {                                                                                       \
                va_list rest;                                                                      \
                va_start(rest, format);                                                            \
                text_vprintf(text, format, rest);                                                  \
                va_end(rest);                                                                      \
        } while (0)
/* The contents with a closing NUL; valid until the buffer changes. */
const char *text_string(text_buffer *text);

/* The length of the well-formed UTF-8 character at bytes, with its value in *code; else 0. */
size_t utf8_decode(const char *bytes, size_t size, uint32_t *code);

/* False for control characters and changes of writing direction. */
bool text_is_printable(uint32_t code);
/* Appends string as valid UTF-8 that is safe on a terminal: each byte of invalid UTF-8, or of a
 * character that is not printable, becomes \xNN. */
void text_append_printable(text_buffer *text, const char *string);
void text_put_printable(FILE *stream, const char *string);

/* Appends word, in quotes if a shell would need them. */
void text_append_shell_word(text_buffer *line, const char *word);

/* What a noun's plural adds: "" for a count of 1, else "s". */
static inline const char *text_plural(uint64_t count)
{
        return count == 1 ? "" : "s";
}

/* What follows the last slash. */
const char *text_base_name(const char *path);
bool text_starts_with(const char *string, const char *prefix);
bool text_ends_with(const char *string, const char *suffix);
/* Cuts white space off both ends, in place. */
char *text_trim(char *string);
/* The edits that turn a into b, ignoring letter case: for "did you mean". */
size_t text_distance(const char *a, const char *b);

#endif
