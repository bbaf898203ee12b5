/* Copying the vDSO and naming its functions. */
#include "psrun/space/vdso.h"

#include <inttypes.h>
#include <string.h>
#include <sys/auxv.h>

#include "psprof/eh_frame.h"
#include "psprof/file.h"
#include "psrun/proc/maps.h"
#include "psrun/stream/arch.h"

#define VDSO_BYTES_MAX (1 << 20)

int vdso_copy_own(void)
{
        const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);

        if (!header)
                return -1;
        return file_in_memory(header, header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr));
}

int vdso_copy_from(int32_t pid, const struct mapping_record *mapping)
{
        if (mapping->size > VDSO_BYTES_MAX)
                return -1;

        AUTO_FREE void *bytes = alloc_zeroed(1, mapping->size);

        if (!proc_read_memory(pid, mapping->start, bytes, mapping->size))
                return -1;
        return file_in_memory(bytes, mapping->size);
}

static struct code_name *function_at(code_name_vec *functions, uint64_t address)
{
        vec_each(function, functions) {
                if (address == function->start || address - function->start < function->size)
                        return function;
        }
        return NULL;
}

/* Each has a weak alias too, whose name is that of the C library's function. */
static void add_exported(Elf *elf, code_name_vec *functions, struct names *names)
{
        size_t strings = 0;
        Elf_Data *symbols = elf_file_symbols(elf, SHT_DYNSYM, &strings);
        GElf_Sym symbol;

        for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
                if (GELF_ST_BIND(symbol.st_info) == STB_GLOBAL && symbol.st_size > 0 &&
                    !function_at(functions, symbol.st_value))
                        *vec_push(functions) = (struct code_name){
                                symbol.st_value, symbol.st_size,
                                names_intern(names, elf_strptr(elf, strings, symbol.st_name))};
        }
}

static void add_unexported(Elf *elf, code_name_vec *functions)
{
        struct eh_frame_index *index = eh_frame_index_create(elf);
        struct by_start starts = eh_frame_index_starts(index);

        for (size_t i = 0; i < starts.count; i++)
                if (!function_at(functions, start_at(starts, i)))
                        *vec_push(functions) = (struct code_name){start_at(starts, i),
                                                                  eh_frame_index_size(index, i)};
        eh_frame_index_destroy(index);
}

static void name_unexported(const struct elf_layout *layout, int fd, code_name_vec *functions,
                            struct names *names)
{
        vec_each(function, functions) {
                unsigned char code[ARCH_STUB_BYTES];
                struct code_name *inner;
                uint64_t target;

                if (function->name && function->size <= sizeof(code) &&
                    elf_layout_read_bytes(layout, fd, (struct elf_address){function->start}, code,
                                          function->size) &&
                    arch_stub_target(code, function->size, function->start, &target) &&
                    (inner = function_at(functions, target)) && !inner->name)
                        inner->name = function->name;
        }
        vec_each(function, functions) {
                if (!function->name)
                        function->name = names_printf(names, "[vdso]+0x%" PRIx64, function->start);
        }
}

void vdso_list_functions(const struct elf_layout *layout, int fd, code_name_vec *functions,
                         struct names *names)
{
        Elf *elf = elf_file_open(fd, ELF_C_READ);

        add_exported(elf, functions, names);
        add_unexported(elf, functions);
        elf_end(elf);
        name_unexported(layout, fd, functions, names);
}
