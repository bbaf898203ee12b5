/* Making an ELF file in memory, of 64 bits and this machine's byte order, for libraries that read
 * only files. */
#ifndef PSPROF_ELF_WRITER_H
#define PSPROF_ELF_WRITER_H

#include "psprof/elf.h"

struct made_section {
        const char *name; /* borrowed */
        Elf64_Shdr header;
};

/* All zeroes can be deinited. A failure to make or to write the file shows in elf_writer_finish. */
struct elf_writer {
        int fd;
        bool failed;
        uint64_t end;
        VEC(struct made_section) sections; /* the first has index 1 */
        uint64_t kept_end;
        size_t kept_sections;
};

void elf_writer_init(struct elf_writer *writer);
void elf_writer_deinit(struct elf_writer *writer);

/* Writes bytes that belong to no section, or to one that the caller adds to the list. */
void elf_writer_put(struct elf_writer *writer, uint64_t offset, const void *bytes, size_t size);
/* Adds a section that is not loaded. */
void elf_writer_append(struct elf_writer *writer, const char *name, const void *bytes, size_t size);
/* Rewinding drops what was written since keeping, so that large sections serve several files. */
void elf_writer_keep(struct elf_writer *writer);
void elf_writer_rewind(struct elf_writer *writer);

/* Writes the sections' headers, and the file's: that given, or with NULL an object file's. */
bool elf_writer_finish(struct elf_writer *writer, const Elf64_Ehdr *header);

#endif
