/* An ELF file, read through BFD. Damaged files can crash BFD, so only workers open one. */
#ifndef PSPROCESS_SYMBOLS_BINARY_H
#define PSPROCESS_SYMBOLS_BINARY_H

#include "psprof/elf.h"
#include "psprof/error.h"

struct binary {
        struct bfd *bfd;
        int fd;
        Elf *elf; /* for what BFD has no public way to tell */
        char *path;
        char *build_id; /* in hex, or NULL */
        uint64_t size_bytes;
        int64_t modified_ns;
};

/* Before the first binary_open. Fails if libbfd does not match its header. */
bool binary_start_library(struct error *err);
/* Whether BFD has found fault with any file since the last call. */
bool binary_take_complaints(void);

/* Anything but a regular file is refused unopened. err->code tells a missing file. */
struct binary *binary_open(const char *path, struct error *err);
/* The symbols that Fedora and its kin keep in .gnu_debugdata when they strip a file, or NULL. */
struct binary *binary_open_embedded(const struct binary *binary);
/* Takes NULL too. */
void binary_close(struct binary *binary);

bool binary_has_section(const struct binary *binary, const char *name);
bool binary_has_symbol_table(const struct binary *binary);
bool binary_has_dwarf(const struct binary *binary);
/* Whether BFD may find lines in it: DWARF of any version, or stabs. */
bool binary_has_lines(const struct binary *binary);
/* Whether its DWARF is compressed by a method that neither this BFD nor this libelf has. */
bool binary_has_strange_compression(const struct binary *binary);
/* A copy, inflated if it was compressed. The caller frees the bytes. */
bool binary_read_section(const struct binary *binary, const char *name,
                         struct section_contents *contents);
/* The caller frees the result. NULL if the file holds no such code, as a debug file doesn't. */
unsigned char *binary_read_code(const struct binary *binary, uint64_t address, uint64_t size);

/* What a debug link states of the file. */
uint32_t binary_checksum(const struct binary *binary);

/* Whether gold, lld or mold linked it, which can fold identical functions. GNU ld cannot. */
bool binary_may_be_folded(const struct binary *binary);
bool binary_uses_gfortran(const struct binary *binary);
bool binary_names_split_dwarf(const struct binary *binary);

/* BFD's own reading of the debug information. The strings are valid until the next call. */
struct binary_line {
        const char *file;
        const char *function; /* the innermost at that line, or NULL */
        uint32_t line;
};

/* shared is the file to which dwz moved some of the DWARF, or NULL. */
bool binary_find_line(const struct binary *binary, const struct binary *shared, uint64_t address,
                      struct binary_line *found);
/* After that, each call gives the place where the previous function was inlined. */
bool binary_find_inliner(const struct binary *binary, struct binary_line *found);

#endif
