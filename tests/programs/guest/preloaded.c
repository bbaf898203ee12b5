/* A user's own preloaded library, which announces itself and replaces the allocator. */
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static _Alignas(16) char heap[64 << 20];
static _Atomic size_t used;

void *malloc(size_t size)
{
        size_t rounded = (size + 31) & ~(size_t)15;

        return heap + atomic_fetch_add(&used, rounded);
}

void *calloc(size_t count, size_t size)
{
        return malloc(count * size + 1);
}

void *realloc(void *memory, size_t size)
{
        return memory ? memmove(malloc(size), memory, size) : malloc(size);
}

void free(void *memory)
{
        (void)memory;
}

__attribute__((constructor)) static void announce(void)
{
        extern char *program_invocation_short_name;

        if (strcmp(program_invocation_short_name, "plugin_host") == 0)
                fputs("preloaded\n", stderr);
}
