/* Copying a split unit out of its file, and writing a skeleton for the copy. */
#include "psprocess/symbols/split_units.h"

#include <dwarf.h>
#include <string.h>

#include "psprocess/symbols/entry_name.h"
#include "psprocess/symbols/package_index.h"
#include "psprocess/symbols/workers.h"
#include "psprof/elf_writer.h"

static const char *const section_names[UNIT_SECTION_COUNT] = {
        ".debug_info.dwo", ".debug_abbrev.dwo", ".debug_str_offsets.dwo", ".debug_rnglists.dwo"};

/* A .dwp or .dwo file. */
struct split_file {
        struct section_contents index; /* none in a .dwo file */
        struct section_contents sections[UNIT_SECTION_COUNT];
        struct elf_writer copy; /* begins with the strings, which all its units share */
};

struct split_units {
        const struct search *search;
        VEC(struct split_file) packages;
        struct split_file single;
        struct elf_writer skeleton; /* begins with the addresses and ranges of all units */
        Dwarf *dwarf;               /* of the skeleton */
};

static void copy_section(struct elf_writer *writer, const struct binary *binary, const char *name)
{
        struct section_contents contents;

        if (binary_read_section(binary, name, &contents))
                elf_writer_append(writer, name, contents.bytes, contents.size);
        free(contents.bytes);
}

static bool split_file_open(struct split_file *file, const char *path)
{
        struct binary *binary = binary_open(path, ERROR_IGNORED);

        if (!binary)
                return false;
        elf_writer_init(&file->copy);
        copy_section(&file->copy, binary, ".debug_str.dwo");
        elf_writer_keep(&file->copy);
        binary_read_section(binary, ".debug_cu_index", &file->index);
        for (int kind = 0; kind < UNIT_SECTION_COUNT; kind++)
                binary_read_section(binary, section_names[kind], &file->sections[kind]);
        binary_close(binary);
        return true;
}

static void split_file_close(struct split_file *file)
{
        elf_writer_deinit(&file->copy);
        free(file->index.bytes);
        for (int kind = 0; kind < UNIT_SECTION_COUNT; kind++)
                free(file->sections[kind].bytes);
        *file = (struct split_file){0};
}

static bool copy_unit(struct split_file *file, uint64_t unit_id)
{
        struct unit_part parts[UNIT_SECTION_COUNT];

        for (int kind = 0; kind < UNIT_SECTION_COUNT; kind++)
                parts[kind] = (struct unit_part){0, (uint32_t)file->sections[kind].size};
        if (file->index.bytes &&
            !package_index_find(file->index.bytes, file->index.size, unit_id, parts))
                return false;
        elf_writer_rewind(&file->copy);
        for (int kind = 0; kind < UNIT_SECTION_COUNT; kind++) {
                if ((uint64_t)parts[kind].offset + parts[kind].size > file->sections[kind].size)
                        return false;
                if (parts[kind].size)
                        elf_writer_append(&file->copy, section_names[kind],
                                          file->sections[kind].bytes + parts[kind].offset,
                                          parts[kind].size);
        }
        return elf_writer_finish(&file->copy, NULL);
}

#define APPEND(buffer, type, value) text_append(buffer, (const char *)&(type){value}, sizeof(type))

static uint64_t offset_of(Dwarf_Die *entry, unsigned name)
{
        Dwarf_Attribute attribute;
        uint32_t offset = 0;

        /* dwarf_formudata would check the offset against a section that it picks itself. */
        if (dwarf_attr(entry, name, &attribute) && attribute.form == DW_FORM_sec_offset)
                memcpy(&offset, attribute.valp, sizeof(offset));
        return offset;
}

/* A unit in GNU's form for DWARF 4, which libdw joins to a split unit of either version. */
static bool write_skeleton(struct elf_writer *writer, Dwarf_Die *original, uint64_t unit_id,
                           uint8_t address_size, int unit_fd)
{
#define LEB128(name) 0x80 | ((name)&0x7f), (name) >> 7
        /* clang-format off */
        static const unsigned char abbreviations[] = {
                1, DW_TAG_compile_unit, DW_CHILDREN_no,
                LEB128(DW_AT_GNU_dwo_id), DW_FORM_data8,
                LEB128(DW_AT_GNU_addr_base), DW_FORM_sec_offset,
                LEB128(DW_AT_GNU_ranges_base), DW_FORM_sec_offset,
                DW_AT_low_pc, DW_FORM_addr,
                LEB128(DW_AT_GNU_dwo_name), DW_FORM_string,
                0, 0, 0};
        /* clang-format on */
        AUTO_VEC text_buffer unit = {0};
        Dwarf_Addr base = 0;

        dwarf_lowpc(original, &base);
        APPEND(&unit, uint32_t, 0); /* the length */
        APPEND(&unit, uint16_t, 4); /* the version */
        APPEND(&unit, uint32_t, 0); /* where its abbreviations begin */
        APPEND(&unit, uint8_t, address_size);
        APPEND(&unit, uint8_t, abbreviations[0]);
        APPEND(&unit, uint64_t, unit_id);
        APPEND(&unit, uint32_t,
               offset_of(original, DW_AT_addr_base) ?: offset_of(original, DW_AT_GNU_addr_base));
        APPEND(&unit, uint32_t, offset_of(original, DW_AT_GNU_ranges_base));
        if (address_size == sizeof(uint64_t))
                APPEND(&unit, uint64_t, base);
        else
                APPEND(&unit, uint32_t, base);
        text_printf(&unit, "/proc/self/fd/%d", unit_fd);
        APPEND(&unit, char, 0);
        memcpy(unit.items, &(uint32_t){unit.count - sizeof(uint32_t)}, sizeof(uint32_t));
        elf_writer_rewind(writer);
        elf_writer_append(writer, ".debug_abbrev", abbreviations, sizeof(abbreviations));
        elf_writer_append(writer, ".debug_info", unit.items, unit.count);
        return elf_writer_finish(writer, NULL);
}

static void forget_unit(struct split_units *units)
{
        dwarf_end(units->dwarf);
        units->dwarf = NULL;
}

/* libdw refuses a unit with another ID. */
static bool try_file(struct split_units *units, struct split_file *file, Dwarf_Die *skeleton,
                     Dwarf_Die *entry)
{
        uint64_t unit_id;
        uint8_t address_size;
        Dwarf_CU *unit;

        if (dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &unit_id, &address_size, NULL) ==
                    0 &&
            copy_unit(file, unit_id) &&
            write_skeleton(&units->skeleton, skeleton, unit_id, address_size, file->copy.fd) &&
            (units->dwarf = dwarf_begin(units->skeleton.fd, DWARF_C_READ)) &&
            dwarf_get_units(units->dwarf, NULL, &unit, NULL, NULL, NULL, entry) == 0 && entry->addr)
                return true;
        worker_check_memory();
        forget_unit(units);
        return false;
}

bool split_units_find(struct split_units *units, Dwarf_Die *skeleton, Dwarf_Die *entry)
{
        const char *name = entry_string(skeleton, DW_AT_dwo_name)
                                   ?: entry_string(skeleton, DW_AT_GNU_dwo_name);
        AUTO_VEC string_vec places = {0};

        forget_unit(units);
        vec_each(package, &units->packages)
                if (try_file(units, package, skeleton, entry))
                        return true;
        if (name)
                locate_split_unit(units->search, entry_string(skeleton, DW_AT_comp_dir), name,
                                  &places);
        vec_each(place, &places) {
                split_file_close(&units->single);
                if (split_file_open(&units->single, *place) &&
                    try_file(units, &units->single, skeleton, entry))
                        return true;
        }
        return false;
}

struct split_units *split_units_create(const struct search *search, const struct binary *debug)
{
        struct split_units *units = alloc_zeroed(1, sizeof(*units));
        AUTO_VEC string_vec places = {0};

        *units = (struct split_units){search};
        elf_writer_init(&units->skeleton);
        copy_section(&units->skeleton, debug, ".debug_addr");
        copy_section(&units->skeleton, debug, ".debug_ranges");
        elf_writer_keep(&units->skeleton);
        locate_packages(search, debug, &places);
        vec_each(place, &places)
                if (!split_file_open(vec_push(&units->packages), *place))
                        units->packages.count--;
        return units;
}

void split_units_destroy(struct split_units *units)
{
        if (!units)
                return;
        forget_unit(units);
        vec_each(package, &units->packages)
                split_file_close(package);
        vec_deinit(&units->packages);
        split_file_close(&units->single);
        elf_writer_deinit(&units->skeleton);
        free(units);
}
