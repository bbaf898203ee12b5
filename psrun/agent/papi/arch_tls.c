/* The calling thread's copy of PAPI's thread-local variables.
 *
 * On x86-64, PAPI finds them by calling the dynamic linker's __tls_get_addr, which allocates with
 * the program's malloc. That would give each thread an arena of 64 MB, and after a dlopen it can
 * happen again within PAPI's signal handler. So the module answers that call from its own heap. On
 * aarch64 the dynamic linker places them beside the thread pointer, and no call is made. */
#include "psrun/agent/papi/arch_tls.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "psrun/agent/kernel.h"

#if defined(__x86_64__)

struct tls_index {
        unsigned long module;
        unsigned long offset;
};

/* libpapi's PT_TLS segment. No other library that namespace_is_safe accepts makes the call. */
static struct {
        size_t module;
        const char *image;
        size_t image_bytes;
        size_t bytes;
} segment;
static THREAD_LOCAL char *block;

static int find_segment(struct dl_phdr_info *library, size_t size, void *module)
{
        (void)size;
        for (size_t i = 0; i < library->dlpi_phnum; i++) {
                const ElfW(Phdr) *header = &library->dlpi_phdr[i];

                if (header->p_type == PT_TLS && library->dlpi_tls_modid == *(size_t *)module) {
                        segment.module = library->dlpi_tls_modid;
                        segment.image = (const char *)(library->dlpi_addr + header->p_vaddr);
                        segment.image_bytes = header->p_filesz;
                        segment.bytes = header->p_memsz;
                }
        }
        return 0;
}

bool tls_allocate(void)
{
        if (!block && segment.module && (block = calloc(1, segment.bytes)))
                memcpy(block, segment.image, segment.image_bytes);
        return block || !segment.module;
}

void tls_release(void)
{
        free(block);
        block = NULL;
}

/* Some compilers make this call with a misaligned stack. */
__attribute__((force_align_arg_pointer))
INTERPOSE(void *, __tls_get_addr, (struct tls_index * index))
{
        if (index->module != segment.module) {
                dl_iterate_phdr(find_segment, &index->module);
                block = NULL;
                tls_allocate();
        }
        return block + index->offset;
}

#else

bool tls_allocate(void)
{
        return true;
}

void tls_release(void)
{
}

#endif
