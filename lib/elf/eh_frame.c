/* libdw splits .eh_frame into entries, but leaves their encoded addresses to the caller. */
#include "psprof/eh_frame.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>

#include "psprof/table.h"

#define FORMAT_BITS 0x0f

struct function_entry {
        uint64_t start;
        Dwarf_Off offset; /* in the section */
};

struct eh_frame_index {
        const unsigned char *ident;
        struct section_contents section;
        Elf_Data data;
        struct table families;
        VEC(struct function_entry) functions;
};

/* What the entries that share a CIE have in common. */
struct family {
        Dwarf_Off offset;
        unsigned encoding;
};

/* 0 for the variable-length formats, which no compiler uses here. */
static size_t encoded_size(const struct eh_frame_index *table, unsigned encoding)
{
        switch (encoding & FORMAT_BITS & ~DW_EH_PE_signed) {
        case DW_EH_PE_absptr:
                return table->ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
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

static uint64_t read_number(const struct eh_frame_index *table, const uint8_t *bytes,
                            unsigned encoding)
{
        size_t size = encoded_size(table, encoding);
        uint64_t value = 0;

        for (size_t i = 0; i < size; i++)
                value = value << 8 | bytes[table->ident[EI_DATA] == ELFDATA2MSB ? i : size - 1 - i];
        if ((encoding & DW_EH_PE_signed) && size > 0 && size < 8 && value >> (8 * size - 1))
                value |= UINT64_MAX << 8 * size;
        return value;
}

static unsigned address_encoding(struct eh_frame_index *table, Dwarf_Off offset)
{
        Dwarf_CFI_Entry entry;
        Dwarf_Off next;
        size_t at = 0;

        if (dwarf_next_cfi(table->ident, &table->data, true, offset, &next, &entry) != 0 ||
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
                        at += encoded_size(table, encoding);
        }
        return DW_EH_PE_absptr;
}

/* Gives the function's size, or 0. */
static uint64_t read_bounds(struct eh_frame_index *table, const Dwarf_CFI_Entry *entry,
                            uint64_t *start)
{
        bool added;

        if (dwarf_cfi_cie_p(entry))
                return 0;
        struct family *family = table_insert(&table->families, &entry->fde.CIE_pointer, &added);

        if (added)
                family->encoding = address_encoding(table, family->offset);
        const uint8_t *bytes = entry->fde.start;
        size_t size = encoded_size(table, family->encoding);
        unsigned base = family->encoding & ~FORMAT_BITS;

        if (entry->fde.end - bytes < (ptrdiff_t)(2 * size) ||
            (base != DW_EH_PE_absptr && base != DW_EH_PE_pcrel))
                return 0;
        *start = read_number(table, bytes, family->encoding);
        if (base == DW_EH_PE_pcrel)
                *start += table->section.address + (uint64_t)(bytes - table->section.bytes);
        return *start ? read_number(table, bytes + size, family->encoding) : 0;
}

/* The linker's sorted index, in the one form that linkers write. It spares reading every entry. */
static bool read_index(struct eh_frame_index *table, Elf *elf)
{
        enum { HEADER_BYTES = 12, WORD_BYTES = 4 };
        static const unsigned char form[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                             DW_EH_PE_datarel | DW_EH_PE_sdata4};
        struct section_contents index;

        if (!elf_file_section(elf, ".eh_frame_hdr", &index) || index.size < HEADER_BYTES ||
            memcmp(index.bytes, form, sizeof(form)) != 0)
                return false;
        uint64_t count =
                read_number(table, index.bytes + HEADER_BYTES - WORD_BYTES, DW_EH_PE_udata4);
        const unsigned char *at = index.bytes + HEADER_BYTES;

        if (count == 0 || 2 * count * WORD_BYTES > index.size - HEADER_BYTES)
                return false;
        vec_extend(&table->functions, count);
        vec_each(function, &table->functions) {
                function->start = index.address + read_number(table, at, DW_EH_PE_sdata4);
                at += WORD_BYTES;
                function->offset = index.address + read_number(table, at, DW_EH_PE_sdata4) -
                                   table->section.address;
                at += WORD_BYTES;
        }
        return true;
}

/* Static programs have no index. */
static void make_index(struct eh_frame_index *table)
{
        Dwarf_CFI_Entry entry;
        uint64_t start;

        for (Dwarf_Off offset = 0, next;
             dwarf_next_cfi(table->ident, &table->data, true, offset, &next, &entry) == 0;
             offset = next) {
                if (read_bounds(table, &entry, &start) > 0)
                        *vec_push(&table->functions) = (struct function_entry){start, offset};
        }
        sort_by_start(BY_START(&table->functions), NULL);
}

struct eh_frame_index *eh_frame_index_create(Elf *elf)
{
        struct eh_frame_index *table = alloc_zeroed(1, sizeof(*table));

        table->families = table_empty(sizeof(Dwarf_Off), sizeof(struct family));
        if (!elf_file_section(elf, ".eh_frame", &table->section))
                return table;
        table->ident = (const unsigned char *)elf_getident(elf, NULL);
        table->data = (Elf_Data){.d_buf = table->section.bytes, .d_size = table->section.size};
        if (!read_index(table, elf))
                make_index(table);
        return table;
}

void eh_frame_index_destroy(struct eh_frame_index *table)
{
        if (!table)
                return;
        table_deinit(&table->families);
        vec_deinit(&table->functions);
        free(table);
}

struct by_start eh_frame_index_starts(const struct eh_frame_index *table)
{
        return BY_START(&table->functions);
}

uint64_t eh_frame_index_size(struct eh_frame_index *table, size_t index)
{
        const struct function_entry *function = &table->functions.items[index];
        Dwarf_CFI_Entry entry;
        Dwarf_Off next;
        uint64_t start = 0;

        if (function->offset >= table->section.size ||
            dwarf_next_cfi(table->ident, &table->data, true, function->offset, &next, &entry) != 0)
                return 0;
        uint64_t size = read_bounds(table, &entry, &start);

        return start == function->start ? size : 0;
}
