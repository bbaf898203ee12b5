/* A binary's DWARF, opened with libdw, and the paths that it holds. */
#ifndef PSPROCESS_SYMBOLS_DWARF_FILE_H
#define PSPROCESS_SYMBOLS_DWARF_FILE_H

#include "psprocess/symbols/binary.h"
#include "psprof/names.h"

/* All zeroes is closed. */
struct dwarf_file {
        struct Elf *elf;
        struct Dwarf *dwarf;
        VEC(void *) inflated;
};

/* The binary must outlive the file. Close it even if this fails. */
bool dwarf_file_open(struct dwarf_file *file, const struct binary *binary);
void dwarf_file_close(struct dwarf_file *file);

/* One spelling for each source: from the compiler's folder, which may be NULL, without "." and
 * "..". Only a ".." costs a look at the file system. A NULL path gives NULL. */
const char *dwarf_source_path(struct names *names, const char *folder, const char *path);

#endif
