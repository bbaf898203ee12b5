/* Copying the vDSO and naming its functions. */
#include "psrun/space/vdso.h"

#include <dwarf.h>
#include <gelf.h>
#include <inttypes.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include "psrun/stream/arch.h"

#define VDSO_BYTES_MAX (1 << 20)
/* Where a function's rules give its size: after their length, their CIE and its start. */
#define RULES_SIZE_FIELD 12

static int file_in_memory(const void *bytes, size_t size)
{
        int fd = memfd_create("vdso", MFD_CLOEXEC);

        if (fd >= 0 && write(fd, bytes, size) != (ssize_t)size)
                release_descriptor(&fd);
        return fd;
}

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
        struct iovec here = {bytes, mapping->size};
        struct iovec there = {(void *)mapping->start, mapping->size};

        if (process_vm_readv(pid, &here, 1, &there, 1, 0) != (ssize_t)mapping->size)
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
static void add_exported(Elf *elf, Elf_Scn *section, const GElf_Shdr *header,
                         code_name_vec *functions, struct names *names)
{
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Sym symbol;

        for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
                if (GELF_ST_BIND(symbol.st_info) == STB_GLOBAL && symbol.st_size > 0 &&
                    !function_at(functions, symbol.st_value))
                        *vec_push(functions) = (struct code_name){
                                names_intern(names,
                                             elf_strptr(elf, header->sh_link, symbol.st_name)),
                                symbol.st_value, symbol.st_size};
        }
}

/* The index of the unwinding rules lists the start of every function, in order. */
static void add_unexported(const struct binary *binary, int fd, uint64_t index_address,
                           code_name_vec *functions)
{
        struct {
                uint8_t version, pointer_form, count_form, entry_form;
                int32_t rules;
                uint32_t count;
        } index;
        struct {
                int32_t start, rules;
        } entry;
        uint32_t size;

        if (!binary_read_bytes(binary, fd, (struct elf_address){index_address}, &index,
                               sizeof(index)) ||
            index.count_form != DW_EH_PE_udata4 ||
            index.entry_form != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
                return;
        for (size_t i = 0; i < index.count; i++) {
                struct elf_address at = {index_address + sizeof(index) + i * sizeof(entry)};

                if (!binary_read_bytes(binary, fd, at, &entry, sizeof(entry)))
                        return;

                uint64_t start = index_address + (uint64_t)entry.start;

                at.value = index_address + (uint64_t)entry.rules + RULES_SIZE_FIELD;
                if (binary_read_bytes(binary, fd, at, &size, sizeof(size)) &&
                    !function_at(functions, start))
                        *vec_push(functions) = (struct code_name){NULL, start, size};
        }
}

static void name_unexported(const struct binary *binary, int fd, code_name_vec *functions,
                            struct names *names)
{
        vec_each(function, functions) {
                unsigned char code[ARCH_STUB_BYTES];
                struct code_name *inner;
                uint64_t target;

                if (function->name && function->size <= sizeof(code) &&
                    binary_read_bytes(binary, fd, (struct elf_address){function->start}, code,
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

void vdso_list_functions(const struct binary *binary, int fd, code_name_vec *functions,
                         struct names *names)
{
        Elf *elf = binary_open_elf(fd);
        GElf_Shdr header;
        GElf_Phdr segment;

        for (Elf_Scn *section = NULL;
             (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
                if (header.sh_type == SHT_DYNSYM)
                        add_exported(elf, section, &header, functions, names);
        }
        for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
                if (segment.p_type == PT_GNU_EH_FRAME)
                        add_unexported(binary, fd, segment.p_vaddr, functions);
        }
        elf_end(elf);
        name_unexported(binary, fd, functions, names);
}
