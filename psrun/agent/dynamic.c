/* The dynamic symbols and relocations of loaded libraries. */
#include "psrun/agent/dynamic.h"

#include <string.h>
#include <sys/auxv.h>

#include "psrun/agent/arch.h"
#include "psrun/agent/kernel.h"

/* An executable may have a stale copy of _r_debug, but the list's head never changes. */
const struct link_map *dynamic_program(void)
{
        return _r_debug.r_map;
}

const struct link_map *dynamic_agent(void)
{
        const struct link_map *library = dynamic_program();

        while (library && library->l_ld != _DYNAMIC)
                library = library->l_next;
        return library;
}

static uintptr_t value_of(const struct link_map *library, ElfW(Sxword) tag)
{
        for (const ElfW(Dyn) *entry = library->l_ld; entry && entry->d_tag != DT_NULL; entry++)
                if (entry->d_tag == tag)
                        return entry->d_un.d_val;
        return 0;
}

/* The dynamic linker relocates these entries, unless the section is read-only. */
static const void *table_of(const struct link_map *library, ElfW(Sxword) tag)
{
        uintptr_t address = value_of(library, tag);

        return (const void *)(address && address < library->l_addr ? address + library->l_addr
                                                                   : address);
}

static void *function_at(const struct link_map *library, uint32_t index, const char *name)
{
        const ElfW(Sym) *symbol = (const ElfW(Sym) *)table_of(library, DT_SYMTAB) + index;
        const char *names = table_of(library, DT_STRTAB);
        int type = ELF64_ST_TYPE(symbol->st_info);

        if (symbol->st_shndx == SHN_UNDEF || !symbol->st_value ||
            (type != STT_FUNC && type != STT_GNU_IFUNC) ||
            strcmp(names + symbol->st_name, name) != 0)
                return NULL;
        return (void *)(library->l_addr + symbol->st_value);
}

/* DT_GNU_HASH: a header, a Bloom filter, the buckets, and each symbol's hash, whose lowest bit
 * marks the end of its bucket. */
static void *find_hashed(const struct link_map *library, const uint32_t *table, const char *name)
{
        uint32_t bucket_count = table[0];
        uint32_t first_hashed = table[1];
        const uint32_t *buckets = table + 4 + table[2] * (sizeof(ElfW(Addr)) / sizeof(*table));
        uint32_t hash = 5381;

        for (const char *each = name; *each; each++)
                hash = hash * 33 + (unsigned char)*each;
        for (uint32_t i = bucket_count ? buckets[hash % bucket_count] : 0; i; i++) {
                uint32_t listed = buckets[bucket_count + i - first_hashed];
                void *function = (listed | 1) == (hash | 1) ? function_at(library, i, name) : NULL;

                if (function || (listed & 1))
                        return function;
        }
        return NULL;
}

void *dynamic_find(const struct link_map *library, const char *name)
{
        const uint32_t *table = table_of(library, DT_GNU_HASH);
        void *function = NULL;

        if (table)
                return find_hashed(library, table, name);
        /* The second word of the older table is the number of symbols. */
        table = table_of(library, DT_HASH);
        for (uint32_t i = 1; table && i < table[1] && !function; i++)
                function = function_at(library, i, name);
        return function;
}

static bool has_soname(const struct link_map *library, const char *start)
{
        const char *name =
                (const char *)table_of(library, DT_STRTAB) + value_of(library, DT_SONAME);

        return strncmp(name, start, strlen(start)) == 0;
}

static bool is_c_library(const struct link_map *library)
{
        static const char *const parts[] = {"libc.so.",  "libpthread.so.", "libdl.so.",
                                            "librt.so.", "ld-linux",       "linux-vdso."};

        for (size_t i = 0; i < sizeof(parts) / sizeof(parts[0]); i++)
                if (has_soname(library, parts[i]))
                        return true;
        return false;
}

void *dynamic_find_in_c_library(const char *name)
{
        void *function = NULL;

        for (const struct link_map *library = dynamic_program(); library && !function;
             library = library->l_next)
                if (table_of(library, DT_STRTAB) && has_soname(library, "libc.so."))
                        function = dynamic_find(library, name);
        return function;
}

bool dynamic_is_replaced(const struct link_map *first, const char *name)
{
        for (const struct link_map *library = first; library; library = library->l_next)
                if (library->l_ld != _DYNAMIC && dynamic_find(library, name) &&
                    !is_c_library(library))
                        return true;
        return false;
}

static void visit_relocations(const struct link_map *library, const ElfW(Rela) * relocations,
                              size_t first, size_t bytes, import_visitor *visit, void *context)
{
        const ElfW(Sym) *symbols = table_of(library, DT_SYMTAB);
        const char *names = table_of(library, DT_STRTAB);

        for (size_t i = first; relocations && i < bytes / sizeof(*relocations); i++) {
                const ElfW(Rela) *relocation = &relocations[i];
                const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocation->r_info)];

                if (arch_fills_got_slot(ELF64_R_TYPE(relocation->r_info)) &&
                    symbol->st_shndx == SHN_UNDEF)
                        visit(names + symbol->st_name,
                              (void **)(library->l_addr + relocation->r_offset), context);
        }
}

void dynamic_each_import(const struct link_map *library, import_visitor *visit, void *context)
{
        visit_relocations(library, table_of(library, DT_JMPREL), 0, value_of(library, DT_PLTRELSZ),
                          visit, context);
        /* The first DT_RELACOUNT of these name no symbol. */
        visit_relocations(library, table_of(library, DT_RELA), value_of(library, DT_RELACOUNT),
                          value_of(library, DT_RELASZ), visit, context);
}

/* The kernel adds 0 to the word, or fails where a store would fault. */
static bool is_writable(void **slot)
{
        uint32_t unwatched = 0;

        return kernel_call(SYS_futex, &unwatched, FUTEX_WAKE_OP_PRIVATE, 0, 0, slot,
                           FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) >= 0 ||
               errno != EFAULT;
}

/* With RELRO, the table is read-only by now. */
void dynamic_bind(void **slot, void *function)
{
        uintptr_t page_bytes = getauxval(AT_PAGESZ);
        uintptr_t page = (uintptr_t)slot & ~(page_bytes - 1);

        if (is_writable(slot)) {
                *slot = function;
        } else if (kernel_call(SYS_mprotect, page, page_bytes, PROT_READ | PROT_WRITE) == 0) {
                *slot = function;
                kernel_call(SYS_mprotect, page, page_bytes, PROT_READ);
        }
}

struct held_call {
        void (*function)(void *);
        void *context;
};

static int call_once_held(struct dl_phdr_info *first, size_t size, void *opaque)
{
        const struct held_call *call = opaque;

        (void)first;
        (void)size;
        call->function(call->context);
        return 1;
}

void dynamic_hold_lists(void (*function)(void *), void *context)
{
        dl_iterate_phdr(call_once_held, &(struct held_call){function, context});
}
