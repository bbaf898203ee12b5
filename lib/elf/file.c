/* The identity, the links and the layout of an ELF file, through libelf. */
#include <elfutils/libdwelf.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "psprof/elf.h"
#include "psprof/file.h"

Elf *elf_file_open(int fd, Elf_Cmd mode)
{
        elf_version(EV_CURRENT);

        Elf *elf = elf_begin(fd, mode, NULL);

        if (elf_kind(elf) == ELF_K_ELF)
                return elf;
        elf_end(elf);
        return NULL;
}

void build_id_format(const unsigned char *bytes, size_t size, char text[BUILD_ID_TEXT_SIZE])
{
        text[0] = '\0';
        for (size_t i = 0; size <= BUILD_ID_MAX && i < size; i++)
                snprintf(text + 2 * i, 3, "%02x", bytes[i]);
}

void elf_file_build_id(Elf *elf, char text[BUILD_ID_TEXT_SIZE])
{
        const void *id = NULL;
        ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &id) : 0;

        build_id_format(id, size > 0 ? (size_t)size : 0, text);
}

int elf_open_build(const char *path, const char *build_id)
{
        int fd = file_open_regular(path, ERROR_IGNORED);
        Elf *elf = fd < 0 ? NULL : elf_file_open(fd, ELF_C_READ);
        char found[BUILD_ID_TEXT_SIZE];

        elf_file_build_id(elf, found);
        elf_end(elf);
        if (!*found || strcasecmp(found, build_id) != 0)
                release_descriptor(&fd);
        return fd;
}

char *elf_file_debug_link(Elf *elf, uint32_t *checksum)
{
        const char *name = elf ? dwelf_elf_gnu_debuglink(elf, checksum) : NULL;

        return name ? alloc_string(name) : NULL;
}

/* The section holds a name, and then the build ID. */
char *elf_file_shared_dwarf_link(Elf *elf, char build_id[BUILD_ID_TEXT_SIZE])
{
        struct section_contents link;

        if (!elf_file_section(elf, ".gnu_debugaltlink", &link))
                return NULL;
        size_t name_size = strnlen((char *)link.bytes, link.size) + 1;

        if (name_size >= link.size)
                return NULL;
        build_id_format(link.bytes + name_size, link.size - name_size, build_id);
        return alloc_string((char *)link.bytes);
}

Elf_Scn *elf_file_find_section(Elf *elf, const char *name)
{
        GElf_Shdr header;
        size_t names;

        if (elf_getshdrstrndx(elf, &names) != 0)
                return NULL;
        for (Elf_Scn *section = NULL;
             (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);)
                if (strcmp(elf_strptr(elf, names, header.sh_name) ?: "", name) == 0)
                        return section;
        return NULL;
}

bool elf_file_section(Elf *elf, const char *name, struct section_contents *contents)
{
        Elf_Scn *section = elf_file_find_section(elf, name);
        const Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
        GElf_Shdr header;

        if (!data || !data->d_buf || !gelf_getshdr(section, &header))
                return false;
        *contents = (struct section_contents){data->d_buf, data->d_size, header.sh_addr};
        return true;
}

Elf_Data *elf_file_symbols(Elf *elf, GElf_Word type, size_t *names)
{
        GElf_Shdr header;

        for (Elf_Scn *section = NULL;
             (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
                if (header.sh_type != type)
                        continue;
                if (names)
                        *names = header.sh_link;
                return elf_getdata(section, NULL);
        }
        return NULL;
}

bool elf_layout_read(struct elf_layout *layout, int fd)
{
        Elf *elf = elf_file_open(fd, ELF_C_READ);
        GElf_Ehdr file_header;
        GElf_Phdr header;

        *layout = (struct elf_layout){0};
        if (!elf)
                return false;
        for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
                layout->is_program |= header.p_type == PT_INTERP;
                if (header.p_type == PT_LOAD)
                        *vec_push(&layout->segments) =
                                (struct segment){header.p_offset, header.p_vaddr, header.p_filesz,
                                                 header.p_flags & PF_X, header.p_memsz};
        }
        layout->is_program |= gelf_getehdr(elf, &file_header) && file_header.e_type == ET_EXEC;
        elf_file_build_id(elf, layout->build_id);
        elf_end(elf);
        return layout->segments.count > 0;
}

void elf_layout_deinit(struct elf_layout *layout)
{
        vec_deinit(&layout->segments);
}

/* Each segment has its own distance between offsets and addresses, and lld and mold pack several
 * segments into one page of the file. So the byte decides, not the mapping's first page. */
bool elf_layout_locate(const struct elf_layout *layout, uint64_t mapping_start,
                       uint64_t mapping_offset, uint64_t run_address, struct elf_address *address)
{
        uint64_t file_offset = run_address - mapping_start + mapping_offset;
        bool found = false;

        vec_each(segment, &layout->segments) {
                if (file_offset - segment->file_offset >= segment->size)
                        continue;
                address->value = file_offset - segment->file_offset + segment->address;
                found = true;
                if (segment->executable)
                        break;
        }
        return found;
}

bool elf_layout_read_bytes(const struct elf_layout *layout, int fd, struct elf_address address,
                           void *bytes, size_t size)
{
        vec_each(segment, &layout->segments) {
                uint64_t within = address.value - segment->address;

                if (within < segment->size && size <= segment->size - within)
                        return pread(fd, bytes, size, (off_t)(segment->file_offset + within)) ==
                               (ssize_t)size;
        }
        return false;
}
