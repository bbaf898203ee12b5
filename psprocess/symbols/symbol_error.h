/* What can be wrong with a module's files. */
#ifndef PSPROCESS_SYMBOLS_SYMBOL_ERROR_H
#define PSPROCESS_SYMBOLS_SYMBOL_ERROR_H

#include "psprof/profile.h"

enum symbol_error {
        SYMBOLS_NOT_RECORDED,
        SYMBOLS_NOT_OPENED,
        SYMBOLS_FROM_MEMORY,
        SYMBOLS_MISSING,
        SYMBOLS_CHANGED,
        SYMBOLS_UNREADABLE,
        SYMBOLS_OTHER_EXECUTABLE,
        SYMBOLS_UNVERIFIED,
        SYMBOLS_OTHER_DEBUG_FILE,
        SYMBOLS_DOWNLOAD_FAILED,
        SYMBOLS_DWARF_UNREADABLE,
        SYMBOLS_STRANGE_COMPRESSION,
        SYMBOLS_NO_MEMORY,
        SYMBOLS_READER_FAILED,
        SYMBOLS_BFD_FAILED,
        SYMBOLS_SHARED_DWARF_MISSING,
        SYMBOLS_SPLIT_DWARF_MISSING,
        SYMBOLS_BFD_NO_SPLIT_DWARF,
        SYMBOLS_GO_TABLE_ONLY,
        /* These follow from the frames, and are not set by whoever reads the files: */
        SYMBOLS_STRIPPED,
        SYMBOLS_NO_LINES,
        SYMBOLS_ASSEMBLY_LINES,
        SYMBOLS_NO_SYMBOL,
        SYMBOLS_COUNT,
};

/* Of one module: NULL for each that it hasn't, else the particulars, or "". */
struct symbol_errors {
        const char *details[SYMBOLS_COUNT];
};

typedef VEC(struct symbol_errors) symbol_errors_vec;

/* A total order of modules, by what their documents say. */
static inline int module_compare(const struct module *a, const struct module *b)
{
        return names_compare(a->path, b->path) ?: names_compare(a->build_id, b->build_id) ?:
               COMPARE(a->kind, b->kind) ?: COMPARE(a->is_mapped, b->is_mapped) ?:
               COMPARE(a->size_bytes, b->size_bytes) ?: COMPARE(a->modified_ns, b->modified_ns);
}

#endif
