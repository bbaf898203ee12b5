/* Errors that gather their context on the way up to main, which prints them. */
#ifndef PSPROF_ERROR_H
#define PSPROF_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* A function that can fail takes one last, and returns false or NULL after filling it in. */
struct error {
        char message[4096]; /* "context: cause; remedy", with no closing newline */
        int code;           /* the errno behind it, or 0 */
};

/* For a caller to whom the cause of a failure does not matter. */
#define ERROR_IGNORED (&(struct error){0})

/* These return false, so that a failure is one statement: return error_set(err, ...). */
PRINTF_LIKE(2) bool error_set(struct error *err, const char *format, ...);
/* Appends ": " and the text of the current errno, and keeps it in err->code. */
PRINTF_LIKE(2) bool error_errno(struct error *err, const char *format, ...);
/* Puts the context and ": " before the message. */
PRINTF_LIKE(2) bool error_wrap(struct error *err, const char *format, ...);
/* Puts "; " and the remedy after the message. */
PRINTF_LIKE(2) bool error_advise(struct error *err, const char *format, ...);

/* Writes "COMMAND: text\n" to standard error in one write, with control bytes made printable. */
PRINTF_LIKE(1) void say(const char *format, ...);

#endif
