/* What can be wrong with a module's files, and the notes that tell the user. */
#ifndef PSPROCESS_SYMBOLS_TROUBLE_H
#define PSPROCESS_SYMBOLS_TROUBLE_H

#include "psprocess/model/profile.h"

enum trouble {
        TROUBLE_NOT_RECORDED,
        TROUBLE_MISSING,
        TROUBLE_CHANGED,
        TROUBLE_UNREADABLE,
        TROUBLE_OTHER_EXECUTABLE,
        TROUBLE_UNVERIFIED,
        TROUBLE_OTHER_DEBUG_FILE,
        TROUBLE_DWARF_UNREADABLE,
        TROUBLE_SHARED_DWARF_MISSING,
        TROUBLE_SPLIT_DWARF_MISSING,
        /* These follow from the frames, and are not set by whoever reads the files: */
        TROUBLE_STRIPPED,
        TROUBLE_NO_LINES,
        TROUBLE_NO_SYMBOL,
        TROUBLE_COUNT,
};

/* A module's troubles: NULL for each that it hasn't, else the particulars, or "". */
struct troubles {
        const char *details[TROUBLE_COUNT];
};

/* A total order of modules, by what their documents say. */
int module_compare(const struct module *a, const struct module *b);

/* Adds the notes of a resolved profile. troubles has an element for each module. */
void troubles_note(struct profile *profile, struct troubles *troubles);

#endif
