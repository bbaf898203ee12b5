/* Handing libdw the sections that we need. BFD inflates them, as libdw before 0.189 cannot read
 * zstd, and would inflate the unneeded ones too. */
#include "psprocess/symbols/dwarf_file.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include "psprocess/symbols/libbfd.h"
#include "psprof/text.h"

/* The link to dwz's file is among these, since libdw would follow it without checking it. */
static bool is_unwanted(const char *name)
{
        static const char *const prefixes[] = {".debug_loc",     ".debug_mac",       ".debug_pub",
                                               ".debug_aranges", ".debug_frame",     ".debug_names",
                                               ".debug_gnu_pub", ".gnu_debugaltlink"};

        for (size_t i = 0; i < ARRAY_COUNT(prefixes); i++) {
                if (text_starts_with(name, prefixes[i]))
                        return true;
        }
        return false;
}

/* The linker leaves the lines of discarded functions at address 0, from where they can reach into
 * live code, and libdw sorts all of a unit's lines together. So each "set address 0" in the line
 * programs becomes an address beyond any code. The mapping is private. */
static void move_discarded_lines(const struct binary *binary, const GElf_Ehdr *file, Elf_Data *data)
{
        enum { LENGTH_BYTES = 4, VERSION_BYTES = 2, OPCODE_BYTES = 3, HEADER_BYTES_MIN = 12 };
        size_t address_size = file->e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
        const unsigned char set_zero[OPCODE_BYTES + 8] = {0, 1 + address_size, DW_LNE_set_address};
        size_t highest = file->e_ident[EI_DATA] == ELFDATA2LSB ? address_size - 1 : 0;
        unsigned char *bytes = data->d_buf;

        for (size_t unit = 0, end; unit + HEADER_BYTES_MIN <= data->d_size; unit = end) {
                size_t at = unit + LENGTH_BYTES;

                end = at + bfd_get_32(binary->bfd, bytes + unit);
                at += VERSION_BYTES + (bfd_get_16(binary->bfd, bytes + at) >= 5 ? 2 : 0);
                at += LENGTH_BYTES + bfd_get_32(binary->bfd, bytes + at);
                for (unsigned char *found;
                     at < end && end <= data->d_size &&
                     (found = memmem(bytes + at, end - at, set_zero, OPCODE_BYTES + address_size));
                     at = (size_t)(found - bytes) + OPCODE_BYTES + address_size)
                        found[OPCODE_BYTES + highest] = 0xf0;
        }
}

static bool prepare_section(struct dwarf_file *file, const struct binary *binary, Elf_Scn *section,
                            size_t names_index)
{
        GElf_Shdr header;
        const char *name = gelf_getshdr(section, &header)
                                   ? elf_strptr(file->elf, names_index, header.sh_name)
                                   : NULL;

        if (!name)
                return false;
        if (is_unwanted(name)) {
                header.sh_type = SHT_NOBITS;
        } else if ((header.sh_flags & SHF_COMPRESSED) && text_starts_with(name, ".debug_")) {
                Elf_Data *data = elf_getdata(section, NULL);
                struct section_contents contents;

                if (!data || !binary_read_section(binary, name, &contents))
                        return false;
                data->d_buf = *vec_push(&file->inflated) = contents.bytes;
                data->d_size = contents.size;
                header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
        }
        Elf_Data *lines = strcmp(name, ".debug_line") == 0 ? elf_getdata(section, NULL) : NULL;
        GElf_Ehdr file_header;

        if (lines && lines->d_buf && gelf_getehdr(file->elf, &file_header))
                move_discarded_lines(binary, &file_header, lines);
        return gelf_update_shdr(section, &header);
}

bool dwarf_file_open(struct dwarf_file *file, const struct binary *binary)
{
        size_t names_index;

        elf_version(EV_CURRENT);
        file->elf = elf_begin(binary->fd, ELF_C_READ_MMAP_PRIVATE, NULL);
        if (!file->elf || elf_getshdrstrndx(file->elf, &names_index) != 0)
                return false;
        for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
                if (!prepare_section(file, binary, section, names_index))
                        return false;
        }
        file->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
        return file->dwarf != NULL;
}

void dwarf_file_close(struct dwarf_file *file)
{
        dwarf_end(file->dwarf);
        elf_end(file->elf);
        vec_each(bytes, &file->inflated)
                free(*bytes);
        vec_deinit(&file->inflated);
        *file = (struct dwarf_file){0};
}

const char *dwarf_source_path(struct names *names, const char *folder, const char *path)
{
        if (!path)
                return NULL;
        /* libdw has already put the folder before the files that lie right in it. */
        bool whole = path[0] == '/' || !folder || !*folder ||
                     (text_starts_with(path, folder) && path[strlen(folder)] == '/');
        AUTO_FREE char *joined = whole ? alloc_string(path) : alloc_printf("%s/%s", folder, path);
        AUTO_VEC string_vec parts = {0};
        AUTO_VEC text_buffer result = {0};
        bool absolute = joined[0] == '/';

        for (char *rest = joined, *part; (part = strsep(&rest, "/"));) {
                if (strcmp(part, "..") == 0 && parts.count > 0 &&
                    strcmp(parts.items[parts.count - 1], "..") != 0)
                        parts.count--;
                else if (*part && strcmp(part, ".") != 0)
                        *vec_push(&parts) = part;
        }
        vec_each(part, &parts)
                text_printf(&result, "%s%s", absolute || part > parts.items ? "/" : "", *part);
        return names_intern(names, text_string(&result));
}
