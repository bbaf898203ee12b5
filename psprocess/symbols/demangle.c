/* Demangling through libiberty, which is asked only where a prefix shows the language. */
#include "psprocess/symbols/demangle.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#ifdef HAVE_LIBIBERTY_FOLDER
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#include "psprocess/symbols/fortran_name.h"
#include "psprof/text.h"

/* libiberty works on the stack, and by default refuses the long names that templates give. Those
 * get a stack in proportion. */
#define LONG_SYMBOL_BYTES 4096
#define STACK_BYTES_A_LETTER 1024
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

static char *demangle(const char *symbol)
{
        switch (symbol[0] == '_' ? symbol[1] : 0) {
        case 'Z':
                return demangle_itanium(symbol);
        case 'R':
                return demangle_start(symbol, symbol + strcspn(symbol, ".@"), DMGL_RUST);
        case 'D':
                return demangle_start(symbol, symbol + strcspn(symbol, ".@"), DMGL_DLANG);
        default:
                return fortran_demangle(symbol);
        }
}

static void *demangle_in_thread(void *symbol)
{
        return demangle(symbol);
}

static char *demangle_on_own_stack(const char *symbol)
{
        pthread_attr_t attributes;
        pthread_t thread;
        void *name = NULL;

        pthread_attr_init(&attributes);
        if (pthread_attr_setstacksize(&attributes, strlen(symbol) * STACK_BYTES_A_LETTER) == 0 &&
            pthread_create(&thread, &attributes, demangle_in_thread, (void *)symbol) == 0)
                pthread_join(thread, &name);
        pthread_attr_destroy(&attributes);
        return name;
}

const char *demangle_symbol(struct names *names, const char *symbol)
{
        AUTO_FREE char *name = strlen(symbol) > LONG_SYMBOL_BYTES ? demangle_on_own_stack(symbol)
                                                                  : demangle(symbol);

        return names_intern(names, name ?: symbol);
}
