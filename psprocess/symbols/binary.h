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

/* Anything but a regular file is refused unopened. err->code tells a missing file. */
struct binary *binary_open(const char *path, struct error *err);
/* Takes NULL too. */
void binary_close(struct binary *binary);

bool binary_has_section(const struct binary *binary, const char *name);
bool binary_has_symbol_table(const struct binary *binary);
bool binary_has_dwarf(const struct binary *binary);
/* A copy, inflated if it was compressed. The caller frees the bytes. */
bool binary_read_section(const struct binary *binary, const char *name,
                         struct section_contents *contents);
/* The caller frees the result. NULL if the file holds no such code, as a debug file doesn't. */
unsigned char *binary_read_code(const struct binary *binary, uint64_t address, uint64_t size);

/* What a debug link states of the file. */
uint32_t binary_checksum(const struct binary *binary);
/* The path of the DWARF that dwz moved out and its build ID, or NULL. The caller frees it. */
char *binary_shared_dwarf_link(const struct binary *binary, char build_id[BUILD_ID_TEXT_SIZE]);

/* BFD's own reading of the debug information. file is valid until the next call. */
bool binary_find_line(const struct binary *binary, uint64_t address, const char **file,
                      uint32_t *line);

#endif
