/* Demangling through libiberty, which is asked only where a prefix shows the language. */
#include "psprocess/symbols/demangle.h"

#include <stdlib.h>
#include <string.h>

#ifdef HAVE_LIBIBERTY_FOLDER
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#include "psprof/text.h"

/* libiberty works on the stack, and by default refuses the long names that templates give. */
#define SYMBOL_BYTES_MAX 16384
#define OPTIONS (DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT)

static char *demangle_start(const char *symbol, const char *end, int style)
{
        if (!*end)
                return cplus_demangle(symbol, OPTIONS | style);
        AUTO_FREE char *start = alloc_printf("%.*s", (int)(end - symbol), symbol);
        AUTO_FREE char *name = cplus_demangle(start, OPTIONS | style);

        return name ? alloc_printf("%s%s", name, end) : NULL;
}

/* The older Rust mangling looks like C++'s, may hold dots, and ends in a hash. */
static const char *end_of_rust_hash(const char *symbol)
{
        for (const char *at = symbol; (at = strstr(at, "17h")); at++) {
                if (strspn(at + 3, "0123456789abcdef") == 16 && at[19] == 'E')
                        return at + 20;
        }
        return NULL;
}

static char *demangle_itanium(const char *symbol)
{
        const char *rust_end = end_of_rust_hash(symbol);
        char *name = rust_end ? demangle_start(symbol, rust_end, DMGL_RUST) : NULL;

        /* libiberty shows the suffixes that it knows as "[clone .cold]". */
        return name                                                          ?:
               demangle_start(symbol, strchrnul(symbol, '@'), DMGL_GNU_V3) ?:
                       demangle_start(symbol, symbol + strcspn(symbol, ".@"), DMGL_GNU_V3);
}

/* __module_MOD_procedure */
static char *demangle_fortran(const char *symbol)
{
        const char *module = symbol + 2;
        const char *mark = strstr(module, "_MOD_");

        if (!mark || mark == module ||
            module + strspn(module, "abcdefghijklmnopqrstuvwxyz0123456789_.") != mark + 1)
                return NULL;
        return alloc_printf("%.*s::%s", (int)(mark - module), module, mark + strlen("_MOD_"));
}

static char *demangle(const char *symbol)
{
        if (symbol[0] != '_' || strlen(symbol) > SYMBOL_BYTES_MAX)
                return NULL;
        switch (symbol[1]) {
        case 'Z':
                return demangle_itanium(symbol);
        case 'R':
                return demangle_start(symbol, symbol + strcspn(symbol, ".@"), DMGL_RUST);
        case 'D':
                return demangle_start(symbol, symbol + strcspn(symbol, ".@"), DMGL_DLANG);
        case '_':
                return demangle_fortran(symbol);
        default:
                return NULL;
        }
}

const char *demangle_symbol(struct names *names, const char *symbol)
{
        AUTO_FREE char *name = demangle(symbol);

        return names_intern(names, name ?: symbol);
}
