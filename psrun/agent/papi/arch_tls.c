/* PAPI's signal handler looks up a thread-local variable. On x86-64 that is a call of the dynamic
 * linker, which may allocate or free after a dlopen, so each thread remembers the first answer. */
#include <dlfcn.h>

#include "psrun/agent/kernel.h"

#if defined(__x86_64__)

struct tls_index {
        unsigned long module;
        unsigned long offset;
};

EXPORTED void *__tls_get_addr(struct tls_index *index);

static __typeof__(__tls_get_addr) *linker_tls_get_addr;
static THREAD_LOCAL unsigned long known_module;
static THREAD_LOCAL char *known_block;

/* Some compilers make this call with a misaligned stack. */
__attribute__((force_align_arg_pointer)) void *__tls_get_addr(struct tls_index *index)
{
        if (!linker_tls_get_addr)
                linker_tls_get_addr = dlsym(RTLD_NEXT, "__tls_get_addr");
        if (index->module != known_module) {
                known_block = linker_tls_get_addr(&(struct tls_index){index->module, 0});
                known_module = index->module;
        }
        return known_block + index->offset;
}

#endif
