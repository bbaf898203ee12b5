/* Each compiler writes Fortran's names in lower case, and marks their scopes in its own way. */
#include "psprocess/symbols/fortran_name.h"

#include <ctype.h>
#include <string.h>

#include "psprof/text.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"
#define MARK_BYTES 4

/* __module_MOD_procedure */
static char *demangle_gfortran(const char *symbol)
{
        const char *module = symbol + 2;
        const char *mark = strstr(module, "_MOD_");

        if (!mark || mark == module || module + strspn(module, NAME_LETTERS ".") != mark + 1)
                return NULL;
        return alloc_printf("%.*s::%s", (int)(mark - module), module, mark + strlen("_MOD_"));
}

/* After _Q, each name follows a tag: M for a module, S a submodule, F a host procedure, B a block's
 * number and P the procedure. The main program is a host without a name. */
static char *demangle_flang(const char *symbol)
{
        AUTO_VEC text_buffer name = {0};

        for (const char *at = symbol + 2; *at && strchr("MSFBP", *at);) {
                char tag = *at++;
                int size = (int)strspn(at, NAME_LETTERS);

                if (size == 0 && tag != 'F')
                        return NULL;
                if (size > 0 && tag != 'B')
                        text_printf(&name, "%s%.*s",
                                    !name.count  ? ""
                                    : tag == 'S' ? "."
                                                 : "::",
                                    size, at);
                at += size;
                if (tag == 'P')
                        return *at && *at != '.' && *at != '@'
                                       ? NULL
                                       : alloc_printf("%s%s", text_string(&name), at);
        }
        return NULL;
}

/* What follows the underscore that closes Intel's form; NULL if the symbol has another. A dot
 * before the mark joins a module and its submodule. */
static const char *after_intel_name(const char *symbol)
{
        const char *mark = strstr(symbol, "_mp_") ?: strstr(symbol, "_IP_");
        const char *at = symbol + (text_starts_with(symbol, "MAIN_IP_") ? strlen("MAIN") : 0);

        if (!mark || !isalpha((unsigned char)*symbol) || !islower((unsigned char)mark[MARK_BYTES]))
                return NULL;
        if (at + strspn(at, NAME_LETTERS ".") <= mark)
                return NULL;
        for (at = mark;; at += strlen("IP")) {
                at += strspn(at, NAME_LETTERS);
                if (!text_starts_with(at - 1, "_IP_"))
                        break;
        }
        return at > mark + MARK_BYTES && at[-1] == '_' && (!*at || *at == '.' || *at == '@') ? at
                                                                                             : NULL;
}

/* module_mp_procedure_, and host_IP_procedure_. Names may hold "_mp_" too: the first is taken. */
static char *demangle_intel(const char *symbol)
{
        const char *end = after_intel_name(symbol);
        const char *module_mark = strstr(symbol, "_mp_");
        AUTO_VEC text_buffer name = {0};

        if (!end)
                return NULL;
        for (const char *at = symbol; at < end - 1;) {
                bool is_mark = at == module_mark || text_starts_with(at, "_IP_");

                text_append(&name, is_mark ? "::" : at, is_mark ? 2 : 1);
                at += is_mark ? MARK_BYTES : 1;
        }
        return alloc_printf("%s%s", text_string(&name), end);
}

char *fortran_demangle(const char *symbol)
{
        return text_starts_with(symbol, "__")   ? demangle_gfortran(symbol)
               : text_starts_with(symbol, "_Q") ? demangle_flang(symbol)
                                                : demangle_intel(symbol);
}

bool fortran_is_ambiguous(const char *symbol)
{
        return after_intel_name(symbol) && !strstr(symbol, "_IP_");
}
