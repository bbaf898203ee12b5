/* Any bytes as a .debug_line section, of the word size and byte order that their number picks. */
#include "psprocess/symbols/line_programs.h"

#include <elf.h>
#include <string.h>

#include "psprof/alloc.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
        const char ident[EI_NIDENT] = {[EI_CLASS] = size % 2 ? ELFCLASS32 : ELFCLASS64,
                                       [EI_DATA] = size % 3 ? ELFDATA2LSB : ELFDATA2MSB};
        AUTO_FREE unsigned char *copy = alloc_zeroed(size, 1);

        line_programs_move_discarded(memcpy(copy, data, size), size, ident);
        return 0;
}
