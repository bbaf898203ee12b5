/* Finding the files of the very build that a module's samples were taken in. */
#ifndef PSPROCESS_SYMBOLS_LOCATE_H
#define PSPROCESS_SYMBOLS_LOCATE_H

#include "psprocess/symbols/binary.h"
#include "psprocess/symbols/symbol_error.h"
#include "psprocess/symbols/symbols.h"

/* What is sought, and where to say what was wrong. */
struct search {
        const struct module *module;
        const struct symbol_options *options;
        struct names *names;
        struct symbol_errors *errors;
};

/* Each gives NULL if it finds nothing that matches. */

/* The module's binary or, failing that, its debug file, which has the names but not the code. */
struct binary *locate_binary(const struct search *search);
/* A file with the DWARF, or at least the symbols, that binary lacks. */
struct binary *locate_debug_file(const struct search *search, const struct binary *binary);
/* The file to which dwz moved part of debug's DWARF. */
struct binary *locate_shared_dwarf(const struct search *search, const struct binary *debug);

/* These only list paths: a split unit's own ID tells whether it matches. */

/* Where a .dwp package of debug's split units may be. */
void locate_packages(const struct search *search, const struct binary *debug, string_vec *places);
/* Where a .dwo file may be, given its name and the compiler's folder, which may be NULL. */
void locate_split_unit(const struct search *search, const char *folder, const char *name,
                       string_vec *places);

#endif
