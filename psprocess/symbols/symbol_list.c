/* Reading symbol tables and PLT stubs through BFD. */
#include "psprocess/symbols/symbol_list.h"

#include <bfd.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "psprocess/symbols/arch.h"
#include "psprocess/symbols/workers.h"
#include "psprof/text.h"

#define STUB_BYTES_MAX 32

/* Gives the number of symbols. The caller frees the table. */
static long read_table(bfd *object, bool dynamic, asymbol ***table)
{
        long bytes = dynamic ? bfd_get_dynamic_symtab_upper_bound(object)
                             : bfd_get_symtab_upper_bound(object);

        if (bytes <= 0)
                return 0;
        *table = alloc_zeroed((size_t)bytes, 1);
        long count = dynamic ? bfd_canonicalize_dynamic_symtab(object, *table)
                             : bfd_canonicalize_symtab(object, *table);

        if (count < 0)
                worker_check_memory();
        return count > 0 ? count : 0;
}

/* Assemblers and linkers leave marks that name nothing: ".L3", Arm's "$x", mold's "puts$plt". */
static bool is_mark(const char *name)
{
        return !name || !*name || *name == '$' || text_starts_with(name, ".L") ||
               strstr(name, "$plt") || strcmp(name, "_PROCEDURE_LINKAGE_TABLE_") == 0;
}

/* BFD has no public call for a symbol's size. It lists the ELF table in order, but for the empty
 * first entry, so libelf finds the same symbol. 0 if the two disagree. */
static uint64_t size_of(Elf_Data *entries, long index, uint64_t start)
{
        GElf_Sym entry;

        /* Thumb code has the lowest bit set in the entry alone. */
        return gelf_getsym(entries, (int)index + 1, &entry) && (entry.st_value | 1) == (start | 1)
                       ? entry.st_size
                       : 0;
}

static bool add_symbols(const struct binary *binary, bool dynamic, symbol_vec *symbols)
{
        AUTO_FREE asymbol **table = NULL;
        long count = read_table(binary->bfd, dynamic, &table);
        Elf_Data *entries = elf_file_symbols(binary->elf, dynamic ? SHT_DYNSYM : SHT_SYMTAB, NULL);
        bool has_locals = false;

        if (count > 0 && !entries)
                worker_check_memory();
        for (long i = 0; i < count; i++) {
                const asymbol *symbol = table[i];
                const asection *section = symbol->section;

                if (!(section->flags & SEC_ALLOC) || is_mark(symbol->name) ||
                    (symbol->flags & (BSF_SECTION_SYM | BSF_FILE | BSF_THREAD_LOCAL)))
                        continue;
                struct symbol *added = vec_push(symbols);

                *added = (struct symbol){
                        .start = section->vma + symbol->value,
                        .size = size_of(entries, i, section->vma + symbol->value),
                        .section_end = section->vma + section->size,
                        .name = symbol->name,
                        .is_local = symbol->flags & BSF_LOCAL,
                        .is_weak = symbol->flags & BSF_WEAK,
                        .is_code = section->flags & SEC_CODE,
                        .is_indirect = symbol->flags & BSF_GNU_INDIRECT_FUNCTION,
                };
                has_locals |= added->is_local && added->is_code;
        }
        return has_locals;
}

bool symbol_list_read(const struct binary *binary, symbol_vec *symbols)
{
        return add_symbols(binary, false, symbols);
}

void symbol_list_read_dynamic(const struct binary *binary, symbol_vec *symbols)
{
        add_symbols(binary, true, symbols);
}

static bool holds_stubs(const asection *section)
{
        return text_starts_with(section->name, ".plt") || strcmp(section->name, ".iplt") == 0;
}

static const asection *section_at(const struct binary *binary, uint64_t address)
{
        for (asection *section = binary->bfd->sections; section; section = section->next) {
                if (address - section->vma < section->size && (section->flags & SEC_LOAD))
                        return section;
        }
        return NULL;
}

bool symbol_list_is_stub(const struct binary *binary, uint64_t address)
{
        const asection *section = section_at(binary, address);

        return section && holds_stubs(section);
}

bool symbol_list_is_slot(const struct binary *binary, uint64_t address)
{
        const asection *section = section_at(binary, address);

        return section && text_starts_with(section->name, ".got");
}

/* BFD calls them "puts@plt", or "*ABS*+0x9ec70@plt" after an IFUNC's resolver. */
static void add_synthetic_stubs(bfd *object, struct names *names, stub_vec *stubs)
{
        AUTO_FREE asymbol **dynamic = NULL;
        long dynamic_count = read_table(object, true, &dynamic);
        AUTO_FREE asymbol *made = NULL;
        long count = bfd_get_synthetic_symtab(object, 0, NULL, dynamic_count, dynamic, &made);

        for (long i = 0; i < count; i++) {
                const asymbol *symbol = &made[i];
                uint64_t room = symbol->section->size - symbol->value;
                struct stub *stub = vec_push(stubs);

                stub->start = symbol->section->vma + symbol->value;
                stub->size = room < STUB_BYTES_MAX ? room : STUB_BYTES_MAX;
                if (text_starts_with(symbol->name, "*ABS*+"))
                        stub->local_target = strtoull(symbol->name + strlen("*ABS*+"), NULL, 16);
                else
                        stub->target =
                                names_intern_bytes(names, symbol->name, strcspn(symbol->name, "@"));
        }
}

static void add_slots(const struct binary *binary, const char *section, stub_vec *slots)
{
        AUTO_FREE asymbol **dynamic = NULL;
        uint64_t count = (uint64_t)read_table(binary->bfd, true, &dynamic);
        struct section_contents relocations;

        binary_read_section(binary, section, &relocations);
        for (size_t at = 0; at + sizeof(Elf64_Rela) <= relocations.size; at += sizeof(Elf64_Rela)) {
                const unsigned char *entry = relocations.bytes + at;
                uint64_t address = bfd_get_64(binary->bfd, entry + offsetof(Elf64_Rela, r_offset));
                uint64_t info = bfd_get_64(binary->bfd, entry + offsetof(Elf64_Rela, r_info));
                uint64_t addend = bfd_get_64(binary->bfd, entry + offsetof(Elf64_Rela, r_addend));
                uint64_t symbol = ELF64_R_SYM(info);

                if (symbol <= count && symbol_list_is_slot(binary, address))
                        *vec_push(slots) =
                                (struct stub){address, sizeof(Elf64_Addr),
                                              symbol ? dynamic[symbol - 1]->name : NULL, addend};
        }
        free(relocations.bytes);
}

void symbol_list_read_slots(const struct binary *binary, stub_vec *slots)
{
        if (bfd_get_arch_size(binary->bfd) != 64)
                return;
        add_slots(binary, ".rela.plt", slots);
        add_slots(binary, ".rela.dyn", slots);
}

/* BFD knows neither the stubs of static programs nor mold's. A stub is what jumps through a slot.
 */
static void add_scanned_stubs(const struct binary *binary, const asection *section, stub_vec *stubs)
{
        const struct arch *arch = arch_of(binary);
        AUTO_FREE unsigned char *code = binary_read_code(binary, section->vma, section->size);
        AUTO_VEC stub_vec slots = {0};
        GUARD(table_deinit)
        struct table by_address = table_empty(sizeof(uint64_t), sizeof(struct stub));

        if (!arch || !arch->read_stub || !code)
                return;
        symbol_list_read_slots(binary, &slots);
        vec_each(slot, &slots)
                *(struct stub *)table_insert(&by_address, &slot->start, NULL) = *slot;
        for (uint64_t at = 0, size; at < section->size; at += size) {
                uint64_t address = 0;

                size = arch->read_stub(code + at, section->size - at, section->vma + at, &address);
                const struct stub *slot = table_find(&by_address, &address);

                if (slot)
                        *vec_push(stubs) = (struct stub){section->vma + at, size, slot->target,
                                                         slot->local_target};
        }
}

void symbol_list_read_stubs(const struct binary *binary, struct names *names, stub_vec *stubs)
{
        add_synthetic_stubs(binary->bfd, names, stubs);
        for (asection *section = binary->bfd->sections; section; section = section->next) {
                bool known = !holds_stubs(section);

                vec_each(stub, stubs)
                        known |= stub->start - section->vma < section->size;
                if (!known)
                        add_scanned_stubs(binary, section, stubs);
        }
}
