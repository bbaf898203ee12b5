/* The identity and the layout of an ELF file, through libelf. */
#include "psrun/record/binary.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <stdio.h>
#include <unistd.h>

void build_id_format(const unsigned char *bytes, size_t size, char text[BUILD_ID_TEXT_SIZE])
{
        text[0] = '\0';
        for (size_t i = 0; size <= BUILD_ID_MAX && i < size; i++)
                snprintf(text + 2 * i, 3, "%02x", bytes[i]);
}

Elf *binary_open_elf(int fd)
{
        elf_version(EV_CURRENT);

        Elf *elf = elf_begin(fd, ELF_C_READ, NULL);

        if (elf_kind(elf) == ELF_K_ELF)
                return elf;
        elf_end(elf);
        return NULL;
}

bool binary_read(struct binary *binary, int fd)
{
        Elf *elf = binary_open_elf(fd);
        GElf_Phdr header;
        const void *id;

        *binary = (struct binary){0};
        if (!elf)
                return false;
        for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
                if (header.p_type == PT_LOAD)
                        *vec_push(&binary->segments) =
                                (struct segment){header.p_offset, header.p_vaddr, header.p_filesz,
                                                 header.p_flags & PF_X};
        }

        ssize_t id_size = dwelf_elf_gnu_build_id(elf, &id);

        if (id_size > 0)
                build_id_format(id, (size_t)id_size, binary->build_id);
        elf_end(elf);
        return binary->segments.count > 0;
}

void binary_deinit(struct binary *binary)
{
        vec_deinit(&binary->segments);
}

/* Each segment has its own distance between offsets and addresses, and lld and mold pack several
 * segments into one page of the file. So the byte decides, not the mapping's first page. */
bool binary_locate(const struct binary *binary, uint64_t mapping_start, uint64_t mapping_offset,
                   uint64_t run_address, struct elf_address *address)
{
        uint64_t file_offset = run_address - mapping_start + mapping_offset;
        bool found = false;

        vec_each(segment, &binary->segments) {
                if (file_offset - segment->file_offset >= segment->size)
                        continue;
                address->value = file_offset - segment->file_offset + segment->address;
                found = true;
                if (segment->executable)
                        break;
        }
        return found;
}

bool binary_read_bytes(const struct binary *binary, int fd, struct elf_address address, void *bytes,
                       size_t size)
{
        vec_each(segment, &binary->segments) {
                uint64_t within = address.value - segment->address;

                if (within < segment->size && size <= segment->size - within)
                        return pread(fd, bytes, size, (off_t)(segment->file_offset + within)) ==
                               (ssize_t)size;
        }
        return false;
}

char *binary_debug_link(int fd)
{
        Elf *elf = binary_open_elf(fd);
        GElf_Word checksum;
        const char *name = elf ? dwelf_elf_gnu_debuglink(elf, &checksum) : NULL;
        char *copy = name ? alloc_string(name) : NULL;

        elf_end(elf);
        return copy;
}
