/* The allocator that the agent stands in front of. */
#include "psrun/agent/heap/allocator.h"

#include <dlfcn.h>
#include <link.h>
#include <stdint.h>

/* Before glibc 2.34, dlsym calls calloc, and makes do if that fails. */
static void *refuse_calloc(size_t count, size_t size)
{
        (void)count;
        (void)size;
        return NULL;
}

static void find_and_free(void *block)
{
        if (!block)
                return;
        allocator_find();
        allocator.free(block);
}

struct allocator allocator = {.free = find_and_free, .calloc = refuse_calloc};
static uintptr_t code_start, code_bytes;

/* No lock is needed: creating a thread allocates, so the first call comes before that. */
void allocator_find(void)
{
        static bool has_begun;

        if (has_begun)
                return;
        has_begun = true;
#define FIND(name) allocator.name = dlsym(RTLD_NEXT, #name);
        ALLOCATOR_FUNCTIONS(FIND)
}

static int find_segment(struct dl_phdr_info *library, size_t size, void *address)
{
        (void)size;
        for (size_t i = 0; i < library->dlpi_phnum; i++) {
                const ElfW(Phdr) *header = &library->dlpi_phdr[i];
                uintptr_t start = library->dlpi_addr + header->p_vaddr;

                if (header->p_type == PT_LOAD && (uintptr_t)address - start < header->p_memsz) {
                        code_start = start;
                        code_bytes = header->p_memsz;
                        return 1;
                }
        }
        return 0;
}

void allocator_locate(void)
{
        allocator_find();
        dl_iterate_phdr(find_segment, allocator.malloc);
}

bool allocator_holds(const void *code)
{
        return (uintptr_t)code - code_start < code_bytes;
}
