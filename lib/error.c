/* Building and printing error messages. */
#include "psprof/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "psprof/progress.h"
#include "psprof/text.h"

static void append(struct error *err, const char *separator, const char *text)
{
        size_t used = strlen(err->message);

        snprintf(err->message + used, sizeof(err->message) - used, "%s%s", separator, text);
}

/* The arguments may point into the message, so it is formatted aside. */
__attribute__((format(printf, 2, 0))) static void replace(struct error *err, const char *format,
                                                          va_list arguments)
{
        char text[sizeof(err->message)];

        vsnprintf(text, sizeof(text), format, arguments);
        strcpy(err->message, text);
}

bool error_set(struct error *err, const char *format, ...)
{
        va_list arguments;

        va_start(arguments, format);
        replace(err, format, arguments);
        va_end(arguments);
        err->code = 0;
        return false;
}

bool error_errno(struct error *err, const char *format, ...)
{
        va_list arguments;

        err->code = errno;
        va_start(arguments, format);
        replace(err, format, arguments);
        va_end(arguments);
        append(err, ": ", strerror(err->code));
        return false;
}

bool error_wrap(struct error *err, const char *format, ...)
{
        struct error cause = *err;
        va_list arguments;

        va_start(arguments, format);
        replace(err, format, arguments);
        va_end(arguments);
        append(err, ": ", cause.message);
        return false;
}

bool error_advise(struct error *err, const char *format, ...)
{
        struct error remedy;
        va_list arguments;

        va_start(arguments, format);
        replace(&remedy, format, arguments);
        va_end(arguments);
        append(err, "; ", remedy.message);
        return false;
}

void say(const char *format, ...)
{
        AUTO_VEC text_buffer raw = {0};
        AUTO_VEC text_buffer line = {0};

        text_printf_rest(&raw, format);
        text_printf(&line, "%s: ", program_invocation_short_name);
        text_append_printable(&line, text_string(&raw));
        text_append(&line, "\n", 1);
        progress_clear();
        fwrite(line.items, 1, line.count, stderr);
}
