/* Following the libraries that the dynamic linker loads and unloads.
 *
 * A new library may be only a caller in the samples' stacks, so psrun must hear of it unasked.
 * Reading all of /proc/self/maps at each load would take quadratic time. The dynamic linker instead
 * counts its loads, and appends each library to its list: the new ones are the last few. */
#include "psrun/agent/loader.h"

#include <link.h>
#include <sys/auxv.h>

#include "psrun/agent/agent.h"
#include "psrun/agent/maps.h"
#include "psrun/agent/next.h"
#include "psrun/agent/thread.h"

#define SEGMENTS_MAX 32

struct new_code {
        size_t older; /* libraries still to be passed over */
        size_t count; /* may exceed SEGMENTS_MAX */
        struct code_segment segments[SEGMENTS_MAX];
};

/* The dynamic linker's count of loads at the last look; 0 before the first. Its lock guards it. */
static unsigned long long known_loads;

static int count_library(struct dl_phdr_info *library, size_t size, void *count)
{
        (void)library;
        (void)size;
        ++*(size_t *)count;
        return 0;
}

static int collect_segments(struct dl_phdr_info *library, size_t size, void *opaque)
{
        struct new_code *code = opaque;

        (void)size;
        if (code->older) {
                code->older--;
                return 0;
        }
        uint64_t page_mask = getauxval(AT_PAGESZ) - 1;

        for (size_t i = 0; i < library->dlpi_phnum; i++) {
                const ElfW(Phdr) *header = &library->dlpi_phdr[i];
                uint64_t start = library->dlpi_addr + header->p_vaddr;

                if (header->p_type == PT_LOAD && (header->p_flags & PF_X) &&
                    code->count++ < SEGMENTS_MAX)
                        code->segments[code->count - 1] = (struct code_segment){
                                start & ~page_mask,
                                (start + header->p_filesz + page_mask) & ~page_mask,
                                header->p_offset & ~page_mask};
        }
        return 0;
}

/* Within a callback the list cannot change, so the inner passes see the same one. */
static int find_new_code(struct dl_phdr_info *first, size_t size, void *opaque)
{
        struct new_code *code = opaque;
        size_t loads = known_loads ? (size_t)(first->dlpi_adds - known_loads) : 0;
        size_t count = 0;

        (void)size;
        known_loads = first->dlpi_adds;
        if (loads) {
                dl_iterate_phdr(count_library, &count);
                code->older = count > loads ? count - loads : 0;
                dl_iterate_phdr(collect_segments, code);
        }
        return 1;
}

void loader_follow(void)
{
        if (!agent_is_active())
                return;
        int saved_errno = errno;
        struct new_code code = {0};

        maps_doubt();
        dl_iterate_phdr(find_new_code, &code);
        if (code.count > SEGMENTS_MAX)
                maps_want_scan();
        else if (code.count)
                thread_announce_code(code.segments, code.count);
        errno = saved_errno;
}

EXPORTED int dlclose(void *library)
{
        int result = next()->dlclose(library);

        loader_follow();
        return result;
}
