/* Handing libdw the sections that we need. BFD inflates them, as libdw before 0.189 cannot read
 * zstd, and would inflate the unneeded ones too. */
#include "psprocess/symbols/dwarf_file.h"

#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "psprocess/symbols/line_programs.h"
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
                /* libdw 0.188 reads a section's translated data, and 0.194 its raw data. */
                Elf_Data *data = elf_getdata(section, NULL);
                Elf_Data *raw = elf_rawdata(section, NULL);
                struct section_contents contents;

                if (!data || !raw || !binary_read_section(binary, name, &contents))
                        return false;
                data->d_buf = raw->d_buf = *vec_push(&file->inflated) = contents.bytes;
                data->d_size = raw->d_size = contents.size;
                header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
        }
        Elf_Data *lines = strcmp(name, ".debug_line") == 0 ? elf_getdata(section, NULL) : NULL;

        if (lines && lines->d_buf)
                line_programs_move_discarded(lines->d_buf, lines->d_size,
                                             elf_getident(file->elf, NULL));
        return gelf_update_shdr(section, &header);
}

bool dwarf_file_open(struct dwarf_file *file, const struct binary *binary)
{
        size_t names_index;

        file->elf = elf_file_open(binary->fd, ELF_C_READ_MMAP_PRIVATE);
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

static const char *join_parts(const string_vec *parts, bool absolute, text_buffer *path)
{
        path->count = 0;
        vec_each(part, parts)
                text_printf(path, "%s%s", absolute || part > parts->items ? "/" : "", *part);
        return text_string(path);
}

/* NULL unless path is a symbolic link that leads somewhere. The caller frees the result. */
static char *follow_link(const char *path)
{
        struct stat status;

        return lstat(path, &status) == 0 && S_ISLNK(status.st_mode) ? realpath(path, NULL) : NULL;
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
                if (strcmp(part, "..") != 0 || !parts.count ||
                    strcmp(parts.items[parts.count - 1], "..") == 0) {
                        if (*part && strcmp(part, ".") != 0)
                                *vec_push(&parts) = part;
                        continue;
                }

                /* After a symbolic link, ".." is the parent of its target. */
                AUTO_FREE char *target =
                        absolute ? follow_link(join_parts(&parts, true, &result)) : NULL;

                if (target) {
                        AUTO_FREE char *followed = alloc_printf("%s/../%s", target, rest ?: "");

                        return dwarf_source_path(names, NULL, followed);
                }
                parts.count--;
        }
        return names_intern(names, join_parts(&parts, absolute, &result));
}
