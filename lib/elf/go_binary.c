/* Where Go's linker and the system's put the table, and where the table's code begins. */
#include "psprof/go_table.h"

/* The most padding that may follow the last function. */
#define TEXT_PADDING_BYTES 64
#define TABLE_ALIGNMENT 8

/* What the loader will store at an address, less the load address; or 0. */
static uint64_t relocated_value(Elf *elf, uint64_t address)
{
        GElf_Shdr header;
        GElf_Rela relocation;

        for (Elf_Scn *section = NULL;
             (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
                Elf_Data *data = header.sh_type == SHT_RELA ? elf_getdata(section, NULL) : NULL;

                for (int i = 0; data && gelf_getrela(data, i, &relocation); i++)
                        if (relocation.r_offset == address && GELF_R_SYM(relocation.r_info) == 0)
                                return (uint64_t)relocation.r_addend;
        }
        return 0;
}

static bool settle_text_start(Elf *elf, struct go_table *table, uint64_t address)
{
        struct section_contents text;

        if (!table->text_start_at || table->text_start)
                return true;
        table->text_start = relocated_value(elf, address + table->text_start_at);
        /* Only if the section holds nothing else is its start sure to be the table's. */
        if (!table->text_start && elf_file_section(elf, ".text", &text) &&
            text.size - go_table_span(table) < TEXT_PADDING_BYTES)
                table->text_start = text.address;
        return table->text_start != 0;
}

bool go_table_init_from(struct go_table *table, Elf *elf)
{
        struct section_contents section;

        /* The system's linker joins the second of these to other data. */
        if (!elf_file_section(elf, ".gopclntab", &section) &&
            !elf_file_section(elf, ".data.rel.ro.gopclntab", &section) &&
            !(elf_file_find_section(elf, ".go.buildinfo") &&
              elf_file_section(elf, ".data.rel.ro", &section)))
                return false;
        for (size_t at = 0; at < section.size; at += TABLE_ALIGNMENT)
                if (go_table_init(table, section.bytes + at, section.size - at))
                        return settle_text_start(elf, table, section.address + at);
        return false;
}
