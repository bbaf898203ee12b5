/* Small ELF files with known contents, and the records that map them. */
#ifndef TESTS_UNIT_PSRUN_MADE_UP_ELF_H
#define TESTS_UNIT_PSRUN_MADE_UP_ELF_H

#include <elf.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "psrun/stream/record.h"
#include "tests/unit/unit.h"

/* One segment holds the whole file, whose byte N has the address ELF_BASE + N. */
#define ELF_BASE 0x10000
#define ELF_TEXT (ELF_BASE + 0x800)
#define ELF_BYTES 0x1000
#define SECTION_NAMES "\0.shstrtab\0.eh_frame\0.plt\0.note"
#define ELF_PLT (ELF_TEXT + 0x700)

struct made_up_elf {
        Elf64_Ehdr header;
        Elf64_Phdr segments[2];
        Elf64_Shdr sections[5];
        struct {
                Elf64_Nhdr header;
                char owner[4];
                unsigned char build_id[4];
        } note;
        char names[sizeof(SECTION_NAMES)];
        unsigned char eh_frame[0x400];
        _Alignas(0x800) unsigned char text[0x800];
};

#define ELF_PART(name) offsetof(struct made_up_elf, name)

/* Its build ID is four bytes of id, or with 0 it has none. */
static inline void elf_make(struct made_up_elf *elf, uint16_t machine, unsigned char id)
{
        uint64_t note_size = id ? sizeof(elf->note) : 0;

        *elf = (struct made_up_elf){
                .header = {ELFMAG "\2\1\1", ET_DYN, machine, EV_CURRENT, 0, ELF_PART(segments),
                           ELF_PART(sections), 0, sizeof(Elf64_Ehdr), sizeof(Elf64_Phdr), 2,
                           sizeof(Elf64_Shdr), 5, 1},
                .segments = {{PT_LOAD, PF_R | PF_X, 0, ELF_BASE, 0, ELF_BYTES, ELF_BYTES},
                             {PT_NOTE, PF_R, ELF_PART(note), 0, 0, note_size, note_size, 4}},
                .sections = {{0},
                             {1, SHT_STRTAB, 0, 0, ELF_PART(names), sizeof(elf->names)},
                             {11, SHT_PROGBITS, SHF_ALLOC, ELF_BASE + ELF_PART(eh_frame),
                              ELF_PART(eh_frame)},
                             {21, SHT_PROGBITS, SHF_ALLOC, ELF_PLT, ELF_PLT - ELF_BASE, 0x100},
                             {26, SHT_NOTE, SHF_ALLOC, 0, ELF_PART(note), note_size, 0, 0, 4}},
                .note = {{4, 4, NT_GNU_BUILD_ID}, "GNU", {id, id, id, id}},
                .names = SECTION_NAMES,
        };
}

/* Writes the file, in place if it exists, and gives a record that maps it at start. */
static inline struct mapping_record elf_save(const struct made_up_elf *elf, const char *path,
                                             uint64_t start)
{
        FILE *stream = fopen(path, "w");
        struct stat status;

        assert_non_null(stream);
        assert_int_equal(fwrite(elf, sizeof(*elf), 1, stream), 1);
        assert_int_equal(fclose(stream), 0);
        assert_int_equal(stat(path, &status), 0);
        return (struct mapping_record){start, ELF_BYTES, 0, path, status.st_dev, status.st_ino};
}

#endif
