/* A module's files, found and opened in a worker. */
#ifndef PSPROCESS_SYMBOLS_MODULE_FILES_H
#define PSPROCESS_SYMBOLS_MODULE_FILES_H

#include "psprocess/symbols/extents.h"
#include "psprocess/symbols/places.h"

/* All zeroes is closed. It points into itself, so it must not be copied. */
struct module_files {
        struct names names;
        struct symbol_errors errors;
        struct search search;
        struct binary *binary;
        struct binary *debug; /* NULL if there is no separate one */
        struct go_table go;   /* of a Go program without DWARF */
        bool has_go_table;
        struct extents *extents;
};

/* On failure, the errors tell why. Close the files either way. */
bool module_files_open(struct module_files *files, const struct module *module,
                       const struct symbol_options *options);
void module_files_close(struct module_files *files);

/* Asks libdw, and BFD where libdw has no answer; or with --lines bfd, BFD alone. */
void module_files_find_places(struct module_files *files, struct places *places,
                              enum place_detail detail);

#endif
