/* libdw splits .eh_frame into entries, but leaves their encoded addresses to the caller. */
#include "psprocess/symbols/unwind_table.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>
#include <unistd.h>

#include "psprof/table.h"

#define FORMAT_BITS 0x0f

struct frames {
        unsigned char ident[EI_NIDENT];
        struct section_contents section;
        Elf_Data data;
};

/* What the entries that share a CIE have in common. */
struct family {
        Dwarf_Off offset;
        unsigned encoding;
};

/* 0 for the variable-length formats, which no compiler uses here. */
static size_t encoded_size(const struct frames *frames, unsigned encoding)
{
        switch (encoding & FORMAT_BITS & ~DW_EH_PE_signed) {
        case DW_EH_PE_absptr:
                return frames->ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
        case DW_EH_PE_udata2:
                return 2;
        case DW_EH_PE_udata4:
                return 4;
        case DW_EH_PE_udata8:
                return 8;
        default:
                return 0;
        }
}

static uint64_t read_number(const struct frames *frames, const uint8_t *bytes, unsigned encoding)
{
        size_t size = encoded_size(frames, encoding);
        uint64_t value = 0;

        for (size_t i = 0; i < size; i++)
                value = value << 8 |
                        bytes[frames->ident[EI_DATA] == ELFDATA2MSB ? i : size - 1 - i];
        if ((encoding & DW_EH_PE_signed) && size > 0 && size < 8 && value >> (8 * size - 1))
                value |= UINT64_MAX << 8 * size;
        return value;
}

static unsigned address_encoding(struct frames *frames, Dwarf_Off offset)
{
        Dwarf_CFI_Entry entry;
        Dwarf_Off next;
        size_t at = 0;

        if (dwarf_next_cfi(frames->ident, &frames->data, true, offset, &next, &entry) != 0 ||
            !dwarf_cfi_cie_p(&entry))
                return DW_EH_PE_omit;
        for (const char *letter = entry.cie.augmentation; *letter; letter++) {
                if (!strchr("RLP", *letter))
                        continue;
                if (at >= entry.cie.augmentation_data_size)
                        return DW_EH_PE_omit;
                unsigned encoding = entry.cie.augmentation_data[at++];

                if (*letter == 'R')
                        return encoding;
                if (*letter == 'P')
                        at += encoded_size(frames, encoding);
        }
        return DW_EH_PE_absptr;
}

static void add_range(const struct frames *frames, const Dwarf_FDE *entry, unsigned encoding,
                      range_vec *ranges)
{
        size_t size = encoded_size(frames, encoding);
        unsigned base = encoding & ~FORMAT_BITS;

        if (size == 0 || entry->end - entry->start < (ptrdiff_t)(2 * size) ||
            (base != DW_EH_PE_absptr && base != DW_EH_PE_pcrel))
                return;
        struct code_range range = {read_number(frames, entry->start, encoding),
                                   read_number(frames, entry->start + size, encoding)};

        if (base == DW_EH_PE_pcrel)
                range.start +=
                        frames->section.address + (uint64_t)(entry->start - frames->section.bytes);
        if (range.start != 0 && range.size != 0)
                *vec_push(ranges) = range;
}

void unwind_table_read(const struct binary *binary, range_vec *ranges)
{
        struct frames frames = {0};
        GUARD(table_deinit) struct table families;
        struct family *family = NULL;
        Dwarf_CFI_Entry entry;

        table_init(&families, sizeof(Dwarf_Off), sizeof(struct family));
        if (pread(binary->fd, frames.ident, EI_NIDENT, 0) != EI_NIDENT ||
            !binary_read_section(binary, ".eh_frame", &frames.section))
                return;
        AUTO_FREE unsigned char *bytes = frames.section.bytes;

        frames.data = (Elf_Data){.d_buf = bytes, .d_size = frames.section.size};
        for (Dwarf_Off offset = 0;
             dwarf_next_cfi(frames.ident, &frames.data, true, offset, &offset, &entry) == 0;) {
                bool added = false;

                if (dwarf_cfi_cie_p(&entry))
                        continue;
                if (!family || family->offset != entry.fde.CIE_pointer)
                        family = table_insert(&families, &entry.fde.CIE_pointer, &added);
                if (added)
                        family->encoding = address_encoding(&frames, family->offset);
                add_range(&frames, &entry.fde, family->encoding, ranges);
        }
}
