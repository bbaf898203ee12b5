/* ELF files in memory. libelf's writer would lay the whole file out anew, and copy all of it. */
#include <endian.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "psprof/elf_writer.h"
#include "psprof/text.h"

#define ALIGNMENT 8

void elf_writer_init(struct elf_writer *writer)
{
        *writer = (struct elf_writer){memfd_create("elf", MFD_CLOEXEC), .end = sizeof(Elf64_Ehdr)};
        writer->failed = writer->fd < 0;
}

void elf_writer_deinit(struct elf_writer *writer)
{
        if (writer->end)
                release_descriptor(&writer->fd);
        vec_deinit(&writer->sections);
        writer->end = 0;
}

void elf_writer_put(struct elf_writer *writer, uint64_t offset, const void *bytes, size_t size)
{
        for (size_t done = 0; done < size && !writer->failed;) {
                ssize_t written = pwrite(writer->fd, (const char *)bytes + done, size - done,
                                         (off_t)(offset + done));

                writer->failed = written <= 0;
                done += (size_t)written;
        }
        if (offset + size > writer->end)
                writer->end = (offset + size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

void elf_writer_append(struct elf_writer *writer, const char *name, const void *bytes, size_t size)
{
        *vec_push(&writer->sections) = (struct made_section){name,
                                                             {.sh_type = SHT_PROGBITS,
                                                              .sh_offset = writer->end,
                                                              .sh_size = size,
                                                              .sh_addralign = 1}};
        elf_writer_put(writer, writer->end, bytes, size);
}

void elf_writer_keep(struct elf_writer *writer)
{
        writer->kept_end = writer->end;
        writer->kept_sections = writer->sections.count;
}

void elf_writer_rewind(struct elf_writer *writer)
{
        writer->end = writer->kept_end;
        writer->sections.count = writer->kept_sections;
}

bool elf_writer_finish(struct elf_writer *writer, const Elf64_Ehdr *header)
{
        static const char names_name[] = "\0.shstrtab";
        static const Elf64_Ehdr object = {
                .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
                            BYTE_ORDER == LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB, EV_CURRENT},
                .e_type = ET_REL,
                .e_version = EV_CURRENT,
                .e_ehsize = sizeof(object)};
        Elf64_Ehdr written = header ? *header : object;
        AUTO_VEC VEC(Elf64_Shdr) headers = {0};
        AUTO_VEC text_buffer names = {0};

        vec_push(&headers);
        text_append(&names, names_name, sizeof(names_name));
        vec_each(section, &writer->sections) {
                section->header.sh_name = (Elf64_Word)names.count;
                text_append(&names, section->name, strlen(section->name) + 1);
                *vec_push(&headers) = section->header;
        }
        *vec_push(&headers) =
                (Elf64_Shdr){1, SHT_STRTAB, .sh_offset = writer->end, .sh_size = names.count};
        elf_writer_put(writer, writer->end, names.items, names.count);
        written.e_shoff = writer->end;
        written.e_shentsize = sizeof(Elf64_Shdr);
        written.e_shnum = (Elf64_Half)headers.count;
        written.e_shstrndx = written.e_shnum - 1;
        elf_writer_put(writer, writer->end, headers.items, headers.count * sizeof(Elf64_Shdr));
        elf_writer_put(writer, 0, &written, sizeof(written));
        return !writer->failed;
}
