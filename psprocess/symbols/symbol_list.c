/* Reading symbol tables and PLT stubs through BFD. */
#include "psprocess/symbols/symbol_list.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "psprocess/symbols/arch.h"
#include "psprocess/symbols/libbfd.h"
#include "psprof/text.h"

#define STUB_BYTES_MAX 32

/* BFD keeps an ELF symbol's size right behind the generic symbol, in a type whose header it does
 * not install. This start of that type is the same in all its versions. */
struct elf_symbol {
        asymbol generic;
        bfd_vma value;
        bfd_vma size;
};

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

        return count > 0 ? count : 0;
}

/* Assemblers and linkers leave marks that name nothing: ".L3", Arm's "$x", mold's "puts$plt". */
static bool is_mark(const char *name)
{
        return !name || !*name || *name == '$' || text_starts_with(name, ".L") ||
               strstr(name, "$plt") || strcmp(name, "_PROCEDURE_LINKAGE_TABLE_") == 0;
}

static bool add_symbols(const struct binary *binary, bool dynamic, symbol_vec *symbols)
{
        AUTO_FREE asymbol **table = NULL;
        long count = read_table(binary->bfd, dynamic, &table);
        bool has_locals = false;

        for (long i = 0; i < count; i++) {
                const asymbol *symbol = table[i];
                const asection *section = symbol->section;

                if (!(section->flags & SEC_ALLOC) || is_mark(symbol->name) ||
                    (symbol->flags & (BSF_SECTION_SYM | BSF_FILE | BSF_THREAD_LOCAL)))
                        continue;
                struct symbol *added = vec_push(symbols);

                *added = (struct symbol){
                        .start = section->vma + symbol->value,
                        .size = ((const struct elf_symbol *)symbol)->size,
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

bool symbol_list_is_stub(const struct binary *binary, uint64_t address)
{
        for (asection *section = binary->bfd->sections; section; section = section->next) {
                if (address - section->vma < section->size && holds_stubs(section))
                        return true;
        }
        return false;
}

/* BFD calls them "puts@plt", or "*ABS*+0x9ec70@plt" after an IFUNC's resolver. */
static void add_synthetic_stubs(bfd *object, asymbol **dynamic, long dynamic_count,
                                struct names *names, stub_vec *stubs)
{
        AUTO_FREE asymbol *made = NULL;
        long count = bfd_get_synthetic_symtab(object, 0, NULL, dynamic_count, dynamic, &made);

        for (long i = 0; i < count; i++) {
                const asymbol *symbol = &made[i];
                uint64_t room = symbol->section->size - symbol->value;
                struct stub *stub = vec_push(stubs);

                stub->start = symbol->section->vma + symbol->value;
                stub->size = room < STUB_BYTES_MAX ? room : STUB_BYTES_MAX;
                if (text_starts_with(symbol->name, "*ABS*+"))
                        stub->resolver = strtoull(symbol->name + strlen("*ABS*+"), NULL, 16);
                else
                        stub->target =
                                names_intern_bytes(names, symbol->name, strcspn(symbol->name, "@"));
        }
}

struct slot {
        uint64_t address;
        uint64_t symbol; /* in the dynamic table, from 1 */
        uint64_t addend;
};

static void read_slots(const struct binary *binary, const char *section, struct table *slots)
{
        struct section_contents relocations;

        binary_read_section(binary, section, &relocations);
        for (size_t at = 0; at + sizeof(Elf64_Rela) <= relocations.size; at += sizeof(Elf64_Rela)) {
                const unsigned char *entry = relocations.bytes + at;
                uint64_t address = bfd_getl64(entry + offsetof(Elf64_Rela, r_offset));
                struct slot *slot = table_insert(slots, &address, NULL);

                slot->symbol = ELF64_R_SYM(bfd_getl64(entry + offsetof(Elf64_Rela, r_info)));
                slot->addend = bfd_getl64(entry + offsetof(Elf64_Rela, r_addend));
        }
        free(relocations.bytes);
}

/* BFD knows neither the stubs of static programs nor mold's. A stub is what jumps through a slot
 * that a relocation fills. */
static void add_scanned_stubs(const struct binary *binary, const asection *section,
                              asymbol **dynamic, long dynamic_count, stub_vec *stubs)
{
        const struct arch *arch = arch_of(binary);
        AUTO_FREE unsigned char *code = binary_read_code(binary, section->vma, section->size);
        GUARD(table_deinit) struct table slots;

        table_init(&slots, sizeof(uint64_t), sizeof(struct slot));
        if (!arch || !arch->read_stub || !code)
                return;
        read_slots(binary, ".rela.plt", &slots);
        read_slots(binary, ".rela.dyn", &slots);
        for (uint64_t at = 0, size; at < section->size; at += size) {
                uint64_t address = 0;

                size = arch->read_stub(code + at, section->size - at, section->vma + at, &address);
                const struct slot *slot = table_find(&slots, &address);

                if (slot && slot->symbol <= (uint64_t)dynamic_count)
                        *vec_push(stubs) =
                                (struct stub){section->vma + at, size,
                                              slot->symbol ? dynamic[slot->symbol - 1]->name : NULL,
                                              slot->addend};
        }
}

void symbol_list_read_stubs(const struct binary *binary, struct names *names, stub_vec *stubs)
{
        AUTO_FREE asymbol **dynamic = NULL;
        long count = read_table(binary->bfd, true, &dynamic);

        add_synthetic_stubs(binary->bfd, dynamic, count, names, stubs);
        for (asection *section = binary->bfd->sections; section; section = section->next) {
                bool known = !holds_stubs(section);

                vec_each(stub, stubs)
                        known |= stub->start - section->vma < section->size;
                if (!known)
                        add_scanned_stubs(binary, section, dynamic, count, stubs);
        }
}
