/* The loader maps a file's segments and not its sections' headers, which BFD and libdw need. So the
 * segments go back to their offsets, and sections are made for the tables that they point to. */
#include "psrun/space/loaded_file.h"

#include <dwarf.h>
#include <string.h>
#include <sys/param.h>

#include "psprof/elf_writer.h"
#include "psrun/proc/maps.h"

#define FILE_BYTES_MAX (UINT64_C(1) << 30)
#define HEADERS_MAX 64
#define DYNAMIC_ENTRIES_MAX 1024
#define COPY_STEP_BYTES (1 << 20)

struct loaded_module {
        memory_reader *read;
        void *context;
        uint64_t bias; /* a run-time address less its ELF address */
        Elf64_Ehdr header;
        VEC(Elf64_Phdr) segments;
        struct elf_writer writer;
};

static bool is_copied(const Elf64_Phdr *segment)
{
        return segment->p_type == PT_LOAD && !(segment->p_flags & PF_W);
}

static bool read_at(const struct loaded_module *module, uint64_t address, void *bytes, size_t size)
{
        return module->read(module->context, module->bias + address, bytes, size);
}

static bool read_headers(struct loaded_module *module, uint64_t address)
{
        const Elf64_Ehdr *header = &module->header;

        if (!read_at(module, address, &module->header, sizeof(*header)) ||
            memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
            header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_phentsize != sizeof(Elf64_Phdr) ||
            header->e_phnum == 0 || header->e_phnum > HEADERS_MAX ||
            !read_at(module, address + header->e_phoff,
                     vec_extend(&module->segments, header->e_phnum),
                     header->e_phnum * sizeof(Elf64_Phdr)))
                return false;
        vec_each(segment, &module->segments) {
                if (is_copied(segment) && segment->p_offset == 0) {
                        module->bias = address - segment->p_vaddr;
                        return true;
                }
        }
        return false;
}

static bool copy_segments(struct loaded_module *module)
{
        AUTO_FREE char *chunk = alloc_zeroed(COPY_STEP_BYTES, 1);

        elf_writer_init(&module->writer);
        vec_each(segment, &module->segments) {
                if (segment->p_type != PT_LOAD)
                        continue;
                if (segment->p_offset > FILE_BYTES_MAX || segment->p_filesz > FILE_BYTES_MAX)
                        return false;
                for (uint64_t at = 0; is_copied(segment) && at < segment->p_filesz;
                     at += COPY_STEP_BYTES) {
                        size_t size = MIN(segment->p_filesz - at, COPY_STEP_BYTES);

                        if (!read_at(module, segment->p_vaddr + at, chunk, size))
                                return false;
                        elf_writer_put(&module->writer, segment->p_offset + at, chunk, size);
                }
                /* The others stay holes, so that the headers do not point past the end. */
                elf_writer_put(&module->writer, segment->p_offset + segment->p_filesz, NULL, 0);
        }
        return true;
}

/* Cuts the section off at the end of its segment. False if no copied segment holds its start. */
static bool add_section(struct loaded_module *module, const char *name, Elf64_Shdr section)
{
        vec_each(segment, &module->segments) {
                uint64_t within = section.sh_addr - segment->p_vaddr;

                if (!is_copied(segment) || within >= segment->p_filesz)
                        continue;
                section.sh_flags |= SHF_ALLOC;
                section.sh_offset = segment->p_offset + within;
                section.sh_size = MIN(section.sh_size, segment->p_filesz - within);
                *vec_push(&module->writer.sections) = (struct made_section){name, section};
                return true;
        }
        return false;
}

/* Only its index says where the unwind table begins, and a closing entry where it ends. */
static void add_unwind_table(struct loaded_module *module, const Elf64_Phdr *index)
{
        struct {
                uint8_t version, encoding, other_encodings[2];
                int32_t distance;
        } start;

        if (!read_at(module, index->p_vaddr, &start, sizeof(start)) ||
            start.encoding != (DW_EH_PE_pcrel | DW_EH_PE_sdata4))
                return;
        add_section(module, ".eh_frame_hdr",
                    (Elf64_Shdr){0, SHT_PROGBITS, .sh_addr = index->p_vaddr,
                                 .sh_size = index->p_filesz});
        add_section(module, ".eh_frame",
                    (Elf64_Shdr){0, SHT_PROGBITS,
                                 .sh_addr = index->p_vaddr + offsetof(__typeof__(start), distance) +
                                            (uint64_t)start.distance,
                                 .sh_size = UINT64_MAX});
}

/* The symbols end with the last chain of GNU's hash table, whose last word is odd. */
static uint64_t count_by_gnu_hash(const struct loaded_module *module, uint64_t table)
{
        struct {
                uint32_t buckets, first_symbol, filter_words, shift;
        } header;
        uint32_t last = 0;

        if (!read_at(module, table, &header, sizeof(header)) ||
            header.buckets > FILE_BYTES_MAX / sizeof(Elf64_Sym))
                return 0;

        AUTO_FREE uint32_t *buckets = alloc_zeroed(header.buckets, sizeof(*buckets));
        uint64_t buckets_at = table + sizeof(header) + header.filter_words * sizeof(uint64_t);

        if (!read_at(module, buckets_at, buckets, header.buckets * sizeof(*buckets)))
                return 0;
        for (uint32_t i = 0; i < header.buckets; i++)
                last = MAX(last, buckets[i]);

        uint64_t chains_at =
                buckets_at + ((uint64_t)header.buckets - header.first_symbol) * sizeof(last);

        for (uint32_t word;
             last && read_at(module, chains_at + last * sizeof(word), &word, sizeof(word)); last++)
                if (word & 1)
                        return (uint64_t)last + 1;
        return 0;
}

static uint64_t find_dynamic(const Elf64_Dyn *entries, size_t count, Elf64_Sxword tag,
                             uint64_t bias)
{
        /* glibc's loader turns the addresses into run-time ones, and musl's does not. */
        for (size_t i = 0; i < count && entries[i].d_tag != DT_NULL; i++)
                if (entries[i].d_tag == tag)
                        return entries[i].d_un.d_val - (entries[i].d_un.d_val >= bias ? bias : 0);
        return 0;
}

static void add_symbols(struct loaded_module *module, const Elf64_Phdr *dynamic)
{
        Elf64_Dyn entries[DYNAMIC_ENTRIES_MAX];
        size_t count = MIN(dynamic->p_filesz / sizeof(*entries), ARRAY_COUNT(entries));

        if (!read_at(module, dynamic->p_vaddr, entries, count * sizeof(*entries)))
                return;

        uint64_t gnu_hash = find_dynamic(entries, count, DT_GNU_HASH, module->bias);
        uint64_t hash = find_dynamic(entries, count, DT_HASH, module->bias);
        uint32_t sizes[2] = {0}; /* of the older hash table: its buckets, and the symbols */
        uint64_t symbols = hash && read_at(module, hash, sizes, sizeof(sizes)) ? sizes[1]
                           : gnu_hash ? count_by_gnu_hash(module, gnu_hash)
                                      : 0;

        if (symbols &&
            add_section(
                    module, ".dynstr",
                    (Elf64_Shdr){0, SHT_STRTAB,
                                 .sh_addr = find_dynamic(entries, count, DT_STRTAB, module->bias),
                                 .sh_size = find_dynamic(entries, count, DT_STRSZ, 0)}))
                add_section(module, ".dynsym",
                            (Elf64_Shdr){0, SHT_DYNSYM,
                                         .sh_addr = find_dynamic(entries, count, DT_SYMTAB,
                                                                 module->bias),
                                         .sh_size = symbols * sizeof(Elf64_Sym),
                                         .sh_link = (Elf64_Word)module->writer.sections.count,
                                         .sh_info = 1, .sh_entsize = sizeof(Elf64_Sym)});
}

/* Symbols give their sections by number. Those of code get the new one, and the others none. */
static void renumber_symbols(struct loaded_module *module, const Elf64_Shdr *table)
{
        size_t count = table->sh_size / sizeof(Elf64_Sym);
        AUTO_FREE Elf64_Sym *symbols = alloc_zeroed(count, sizeof(*symbols));

        if (!read_at(module, table->sh_addr, symbols, count * sizeof(*symbols)))
                return;
        for (Elf64_Sym *symbol = symbols; symbol < symbols + count; symbol++) {
                bool is_defined = symbol->st_shndx != SHN_UNDEF;

                symbol->st_shndx = SHN_UNDEF;
                vec_each(section, &module->writer.sections)
                        if (is_defined && section->header.sh_flags & SHF_EXECINSTR &&
                            symbol->st_value - section->header.sh_addr < section->header.sh_size)
                                symbol->st_shndx =
                                        (Elf64_Section)(section - module->writer.sections.items +
                                                        1);
        }
        elf_writer_put(&module->writer, table->sh_offset, symbols, count * sizeof(*symbols));
}

static void add_sections(struct loaded_module *module)
{
        vec_each(segment, &module->segments) {
                Elf64_Shdr whole = {.sh_addr = segment->p_vaddr, .sh_size = segment->p_filesz};

                if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
                        whole.sh_type = SHT_PROGBITS;
                        whole.sh_flags = SHF_EXECINSTR;
                        add_section(module, ".text", whole);
                } else if (segment->p_type == PT_NOTE) {
                        whole.sh_type = SHT_NOTE;
                        whole.sh_addralign = segment->p_align;
                        add_section(module, ".note", whole);
                } else if (segment->p_type == PT_GNU_EH_FRAME) {
                        add_unwind_table(module, segment);
                } else if (segment->p_type == PT_DYNAMIC) {
                        add_symbols(module, segment);
                }
        }
        vec_each(section, &module->writer.sections)
                if (section->header.sh_type == SHT_DYNSYM)
                        renumber_symbols(module, &section->header);
        elf_writer_append(&module->writer, ELF_FROM_MEMORY_SECTION, "", 1);
}

int loaded_file_rebuild(memory_reader *read, void *context, uint64_t header_address)
{
        struct loaded_module module = {read, context};
        int fd = -1;

        if (read_headers(&module, header_address) && copy_segments(&module)) {
                add_sections(&module);
                if (elf_writer_finish(&module.writer, &module.header)) {
                        fd = module.writer.fd;
                        module.writer.fd = -1;
                }
        }
        elf_writer_deinit(&module.writer);
        vec_deinit(&module.segments);
        return fd;
}

static bool read_process(void *pid, uint64_t address, void *bytes, size_t size)
{
        return proc_read_memory(*(int32_t *)pid, address, bytes, size);
}

int loaded_file_copy(int32_t pid, const struct mapping_record *mapping)
{
        GUARD(address_space_deinit) struct address_space space = {0};
        const struct mapping_record *header = NULL;

        if (!address_space_read(&space, pid))
                return -1;
        vec_each(area, &space.areas) {
                const struct mapping_record *each = &area->mapping;

                if (each->file_offset == 0)
                        header = each;
                if (mapping->start - each->start >= each->size)
                        continue;
                /* The addresses may since have gone to another file. */
                if (!header || !header->inode || header->inode != each->inode ||
                    (mapping->inode && mapping->inode != each->inode))
                        return -1;
                return loaded_file_rebuild(read_process, &pid, header->start);
        }
        return -1;
}
