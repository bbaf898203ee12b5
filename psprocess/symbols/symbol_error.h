/* What can be wrong with a module's files, and the notes that tell the user. */
#ifndef PSPROCESS_SYMBOLS_SYMBOL_ERROR_H
#define PSPROCESS_SYMBOLS_SYMBOL_ERROR_H

#include "psprocess/model/profile.h"

enum symbol_error {
        SYMBOLS_NOT_RECORDED,
        SYMBOLS_MISSING,
        SYMBOLS_CHANGED,
        SYMBOLS_UNREADABLE,
        SYMBOLS_OTHER_EXECUTABLE,
        SYMBOLS_UNVERIFIED,
        SYMBOLS_OTHER_DEBUG_FILE,
        SYMBOLS_DWARF_UNREADABLE,
        SYMBOLS_SHARED_DWARF_MISSING,
        SYMBOLS_SPLIT_DWARF_MISSING,
        /* These follow from the frames, and are not set by whoever reads the files: */
        SYMBOLS_STRIPPED,
        SYMBOLS_NO_LINES,
        SYMBOLS_NO_SYMBOL,
        SYMBOLS_COUNT,
};

/* A module's troubles: NULL for each that it hasn't, else the particulars, or "". */
struct symbol_errors {
        const char *details[SYMBOLS_COUNT];
};

/* A total order of modules, by what their documents say. */
int module_compare(const struct module *a, const struct module *b);

/* Adds the notes of a resolved profile. troubles has an element for each module. */
void troubles_note(struct profile *profile, struct symbol_errors *errors);

#endif
