/* Preloaded, it gives libdw the raw data of sections, which is what elfutils 0.194 asks for. */
#include <dlfcn.h>
#include <libelf.h>
#include <string.h>

Elf_Data *elf_getdata(Elf_Scn *section, Elf_Data *previous)
{
        Elf_Data *(*translated)(Elf_Scn *, Elf_Data *) = dlsym(RTLD_NEXT, "elf_getdata");
        Dl_info caller;

        if (dladdr(__builtin_return_address(0), &caller) && strstr(caller.dli_fname, "/libdw"))
                return elf_rawdata(section, previous);
        return translated(section, previous);
}
