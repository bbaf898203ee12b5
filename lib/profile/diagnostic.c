/* Wording diagnostics, and keeping lists of them. */
#include "psprof/diagnostic.h"

#include <string.h>

#include "psprof/text.h"

/* A wording's remedy may be reworded, but this much of its start tells it from the others. */
#define OPENING_BYTES 40
#define CONVERSIONS "%aAcdeEfFgGiopsuxX"

/* Every format comes from diagnostic_table.h. */
#pragma GCC diagnostic ignored "-Wformat-nonliteral"

/* The length of what the format prints before end. */
static size_t printed_length(const char *format, const char *end, va_list arguments)
{
        AUTO_FREE char *start = alloc_printf("%.*s", (int)(end - format), format);
        va_list copy;

        va_copy(copy, arguments);
        int length = vsnprintf(NULL, 0, start, copy);

        va_end(copy);
        return (size_t)length;
}

struct diagnostic diagnostic_word(struct names *names, const char *code, const char *format,
                                  va_list arguments)
{
        struct diagnostic diagnostic = {.code = code};
        AUTO_VEC text_buffer text = {0};
        size_t count = 0;
        va_list copy;

        va_copy(copy, arguments);
        text_vprintf(&text, format, copy);
        va_end(copy);
        diagnostic.text = names_intern(names, text_string(&text));
        for (const char *start = strchr(format, '%'), *end;
             start && count < DIAGNOSTIC_ARGUMENTS_MAX; start = strchr(end, '%')) {
                end = strpbrk(start + 1, CONVERSIONS) + 1;
                if (end[-1] == '%')
                        continue;
                size_t from = printed_length(format, start, arguments);

                diagnostic.arguments[count++] = names_intern_bytes(
                        names, text.items + from, printed_length(format, end, arguments) - from);
        }
        return diagnostic;
}

struct diagnostic diagnostic_make(struct names *names, const char *code, const char *format, ...)
{
        va_list arguments;

        va_start(arguments, format);
        struct diagnostic diagnostic = diagnostic_word(names, code, format, arguments);

        va_end(arguments);
        return diagnostic;
}

struct diagnostic diagnostic_fill(struct names *names, struct wording wording, const char *argument)
{
        return diagnostic_make(names, wording.code, wording.format, argument);
}

void diagnostics_add(diagnostic_list *list, struct names *names, struct diagnostic added)
{
        if (!list->table.entry_size)
                list->table = table_empty(sizeof(added.text), sizeof(added));
        added.text = names_intern(names, added.text);

        struct diagnostic *known = table_insert(&list->table, &added, NULL);

        if (!known->repeats++) {
                known->code = names_intern(names, added.code);
                for (size_t i = 0; i < DIAGNOSTIC_ARGUMENTS_MAX; i++)
                        known->arguments[i] = names_intern(names, added.arguments[i]);
        }
        known->unsampled_seconds += added.unsampled_seconds;
}

bool diagnostics_have(const diagnostic_list *list, struct wording wording)
{
        bool has_fixed_opening = strcspn(wording.format, "%") >= OPENING_BYTES;

        vec_each(diagnostic, list)
                if (diagnostic->code
                            ? strcmp(diagnostic->code, wording.code) == 0
                            : has_fixed_opening &&
                                      strncmp(diagnostic->text, wording.format, OPENING_BYTES) == 0)
                        return true;
        return false;
}
