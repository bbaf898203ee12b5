/* PAPI's heap. The allocator of a second C library never hears of a thread's end, and would keep
 * a cache and an arena for each. Only one thread at a time is within PAPI's set-up. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "psrun/agent/kernel.h"

#define SIZE_CLASSES 40
#define SMALLEST_CLASS 5
#define CHUNK_BYTES (256 << 10)

/* A block has 2 ** size_class bytes, these included. */
struct private_block {
        _Alignas(16) size_t size_class;
        struct private_block *next_free;
};

static struct private_block *free_blocks[SIZE_CLASSES];

static struct private_block *carve(size_t size)
{
        static char *chunk;
        static size_t room;

        if (size > room) {
                size_t wanted = size > CHUNK_BYTES ? size : CHUNK_BYTES;
                char *fresh = kernel_map(NULL, wanted, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

                if (!fresh || size >= CHUNK_BYTES)
                        return (struct private_block *)fresh;
                chunk = fresh;
                room = wanted;
        }
        room -= size;
        return (struct private_block *)(chunk + room);
}

static size_t usable_bytes(size_t size_class)
{
        return ((size_t)1 << size_class) - sizeof(struct private_block);
}

static void *allocate(size_t size, int zeroed)
{
        size_t size_class = SMALLEST_CLASS;

        while (size_class < SIZE_CLASSES && usable_bytes(size_class) < size)
                size_class++;
        if (size_class == SIZE_CLASSES) {
                errno = ENOMEM;
                return NULL;
        }
        struct private_block *block = free_blocks[size_class];

        if (block) {
                free_blocks[size_class] = block->next_free;
                return zeroed ? memset(block + 1, 0, size) : block + 1;
        }
        block = carve((size_t)1 << size_class);
        if (!block)
                return NULL;
        block->size_class = size_class;
        return block + 1;
}

EXPORTED void *malloc(size_t size)
{
        return allocate(size, 0);
}

EXPORTED void *calloc(size_t count, size_t size)
{
        size_t total;

        return allocate(__builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total, 1);
}

EXPORTED void free(void *memory)
{
        if (!memory)
                return;
        struct private_block *block = (struct private_block *)memory - 1;

        block->next_free = free_blocks[block->size_class];
        free_blocks[block->size_class] = block;
}

EXPORTED void *realloc(void *memory, size_t size)
{
        size_t held = memory ? usable_bytes(((struct private_block *)memory - 1)->size_class) : 0;

        if (memory && size <= held)
                return memory;
        void *larger = allocate(size, 0);

        if (larger && memory) {
                memcpy(larger, memory, held);
                free(memory);
        }
        return larger;
}
