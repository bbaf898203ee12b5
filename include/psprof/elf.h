/* What both psrun and psprocess read from an ELF file: its identity, its layout and its links. */
#ifndef PSPROF_ELF_H
#define PSPROF_ELF_H

#include <gelf.h>
#include <stdbool.h>

#include "psprof/vec.h"

#define BUILD_ID_MAX 64
#define BUILD_ID_TEXT_SIZE (2 * BUILD_ID_MAX + 1)
/* Marks a file that psrun made from a process's memory. */
#define ELF_FROM_MEMORY_SECTION ".psprof.from_memory"

/* NULL if fd is no ELF file. Release it with elf_end. A file that someone truncates raises SIGBUS
 * in whoever has mapped it, so psrun gives ELF_C_READ. */
Elf *elf_file_open(int fd, Elf_Cmd mode);

/* In hex; "" if it is longer than BUILD_ID_MAX, or if the file has none. */
void build_id_format(const unsigned char *bytes, size_t size, char text[BUILD_ID_TEXT_SIZE]);
void elf_file_build_id(Elf *elf, char text[BUILD_ID_TEXT_SIZE]);
/* A descriptor of the file if it has that build ID, else -1. */
int elf_open_build(const char *path, const char *build_id);
/* The name of the separate debug file, and its checksum; or NULL. The caller frees it. */
char *elf_file_debug_link(Elf *elf, uint32_t *checksum);
/* The path of the DWARF that dwz moved out and its build ID, or NULL. The caller frees it. */
char *elf_file_shared_dwarf_link(Elf *elf, char build_id[BUILD_ID_TEXT_SIZE]);

struct section_contents {
        unsigned char *bytes;
        size_t size;
        uint64_t address;
};

Elf_Scn *elf_file_find_section(Elf *elf, const char *name);
/* The bytes as they are in the file, valid until elf_end. False if there are none. */
bool elf_file_section(Elf *elf, const char *name, struct section_contents *contents);
/* For gelf_getsym: the symbols of the section of that type, or NULL. names may be NULL, or gets the
 * section for elf_strptr. */
Elf_Data *elf_file_symbols(Elf *elf, GElf_Word type, size_t *names);

/* An address as the ELF file states it, which is neither a run-time address nor a file offset. */
struct elf_address {
        uint64_t value;
};

struct segment {
        uint64_t file_offset;
        uint64_t address;
        uint64_t size;
        bool executable;
        uint64_t memory_size; /* with the zeroes that follow the file's bytes */
};

struct elf_layout {
        char build_id[BUILD_ID_TEXT_SIZE];
        VEC(struct segment) segments;
        bool is_program; /* it can be run, and so is never unloaded */
};

/* False if fd is not a loadable ELF file, of either word size. */
bool elf_layout_read(struct elf_layout *layout, int fd);
void elf_layout_deinit(struct elf_layout *layout);

/* Converts run_address, in a mapping that has mapping_offset of the file at mapping_start.
 * False if no segment holds those bytes. */
bool elf_layout_locate(const struct elf_layout *layout, uint64_t mapping_start,
                       uint64_t mapping_offset, uint64_t run_address, struct elf_address *address);
/* Reads the file's bytes at an address. False unless one segment holds them all. */
bool elf_layout_read_bytes(const struct elf_layout *layout, int fd, struct elf_address address,
                           void *bytes, size_t size);

#endif
