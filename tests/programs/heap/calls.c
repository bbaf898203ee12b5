/* Each way of getting and returning memory, in a function of its own, with known sizes. */
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define STEP __attribute__((noinline)) static void
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)
#define READ_WRITE (PROT_READ | PROT_WRITE)
#define MB ((size_t)1 << 20)

static void *volatile kept;
static volatile size_t too_much = SIZE_MAX / 4;

static void expect(int holds)
{
        if (!holds)
                abort();
}

/* One block is freed, and one is kept. */
#define TWICE(name, call)                                                                          \
        STEP by_##name(void)                                                                       \
        {                                                                                          \
                free(kept = (call));                                                               \
                kept = (call);                                                                     \
        }

TWICE(malloc, malloc(1001))
TWICE(calloc, calloc(2, 501))
TWICE(realloc, realloc(kept = NULL, 1003))
TWICE(reallocarray, reallocarray(NULL, 4, 251))
TWICE(aligned_alloc, aligned_alloc(64, 1024))
TWICE(memalign, memalign(64, 1006))
TWICE(valloc, valloc(1007))

STEP by_posix_memalign(void)
{
        void *block;

        expect(posix_memalign(&block, 3, 1008) == EINVAL);
        expect(posix_memalign(&block, 64, 1008) == 0);
        free(block);
        expect(posix_memalign(&block, 64, 1008) == 0);
        kept = block;
}

STEP by_strdup(void)
{
        static const char *volatile text = "123456789";

        kept = strdup(text);
}

STEP grown(void)
{
        kept = malloc(100);
        kept = realloc(kept, 200000);
}

STEP failed_to_grow(void)
{
        kept = malloc(3000);
        expect(!realloc(kept, too_much) && errno == ENOMEM);
        expect(!reallocarray(kept, too_much, 8) && !calloc(too_much, 8));
}

STEP mapped_and_split(void)
{
        char *start = mmap(NULL, 4 * MB, READ_WRITE, ANONYMOUS, -1, 0);

        expect(munmap(start + 1, MB) == -1 && errno == EINVAL);
        expect(munmap(start + MB, MB) == 0);
}

STEP remapped(void)
{
        kept = mremap(mmap(NULL, MB, READ_WRITE, ANONYMOUS, -1, 0), MB, 2 * MB, MREMAP_MAYMOVE);
        expect(mremap(kept, 2 * MB, too_much, MREMAP_MAYMOVE) == MAP_FAILED);
}

STEP committed(void)
{
        char *reserved = mmap(NULL, 64 * MB, PROT_NONE, ANONYMOUS, -1, 0);

        kept = mmap(reserved, 2 * MB, READ_WRITE, ANONYMOUS | MAP_FIXED, -1, 0);
        kept = mmap(reserved, MB, PROT_NONE, ANONYMOUS | MAP_FIXED, -1, 0);
}

STEP mapped_a_file(void)
{
        void *start = mmap(NULL, MB, PROT_READ, MAP_PRIVATE, open("/proc/self/exe", O_RDONLY), 0);

        kept = mremap(start, MB, 2 * MB, MREMAP_MAYMOVE);
}

STEP at_the_peak(void)
{
        free(kept = malloc(50 * MB));
}

STEP after_the_peak(void)
{
        free(kept = malloc(20 * MB));
}

int main(void)
{
        static void (*const steps[])(void) = {by_malloc,       by_calloc,         by_realloc,
                                              by_reallocarray, by_aligned_alloc,  by_memalign,
                                              by_valloc,       by_posix_memalign, by_strdup,
                                              grown,           failed_to_grow,    mapped_and_split,
                                              remapped,        committed,         mapped_a_file,
                                              at_the_peak,     after_the_peak};

        for (size_t i = 0; i < sizeof(steps) / sizeof(steps[0]); i++)
                steps[i]();
        return 0;
}
