/* Any bytes as the memory that holds a module. */
#include "psrun/space/loaded_file.h"

#include <string.h>

#include "psprof/elf.h"
#include "tests/fuzz/target.h"

#define LOAD_ADDRESS 0x7f0000000000

static bool read_bytes(void *context, uint64_t address, void *bytes, size_t size)
{
        const struct section_contents *memory = context;
        uint64_t offset = address - memory->address;

        if (offset > memory->size || size > memory->size - offset)
                return false;
        memcpy(bytes, memory->bytes + offset, size);
        return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
        struct section_contents memory = {(unsigned char *)data, size, LOAD_ADDRESS};
        AUTO_CLOSE int fd = loaded_file_rebuild(read_bytes, &memory, LOAD_ADDRESS);
        GUARD(elf_layout_deinit) struct elf_layout layout = {0};

        if (fd >= 0)
                elf_layout_read(&layout, fd);
        return 0;
}
