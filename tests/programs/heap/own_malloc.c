/* An executable with an allocator of its own, which takes its memory from mmap. */
#include <stddef.h>
#include <sys/mman.h>

void *malloc(size_t size);
void free(void *block);

__attribute__((noinline)) void *malloc(size_t size)
{
        void *block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

        return block == MAP_FAILED ? NULL : block;
}

void free(void *block)
{
        (void)block;
}

int main(void)
{
        static void *volatile kept;

        kept = malloc(1 << 20);
        return !kept;
}
