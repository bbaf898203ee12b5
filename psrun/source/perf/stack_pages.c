/* Bringing the untouched pages of a stack into the kernel's reach. */
#include "psrun/source/perf/stack_pages.h"

#include <sys/uio.h>

#define PAGE_BYTES 4096
#define PAGES_MAX 16

/* Reads a byte at each step, up to the first that cannot be read. */
static void read_pages(int32_t tid, uint64_t address, int64_t step, size_t bytes)
{
        struct iovec there[PAGES_MAX];
        char here[PAGES_MAX];
        size_t count = 0;

        for (; count < PAGES_MAX && count * PAGE_BYTES < bytes; address += (uint64_t)step)
                there[count++] = (struct iovec){(void *)address, 1};
        if (count > 0)
                process_vm_readv(tid, &(struct iovec){here, count}, 1, there, count, 0);
}

/* This helps only the samples that are yet to be taken. */
static bool read_missing_pages(void *owner)
{
        const struct stack_pages *pages = owner;
        const struct user_context *context = pages->context;

        read_pages(pages->tid, context->stack_address + context->stack_size, PAGE_BYTES,
                   context->stack_room - context->stack_size);
        return false;
}

void stack_pages_attend(struct stack_pages *pages, int32_t tid, struct user_context *context)
{
        int32_t *prepared = &pages->prepared[(uint32_t)tid % STACK_PAGES_THREADS];

        if (*prepared != tid)
                read_pages(tid, context->stack_address - PAGE_BYTES, -PAGE_BYTES,
                           context->stack_room);
        *prepared = pages->tid = tid;
        pages->context = context;
        context->extend = read_missing_pages;
        context->owner = pages;
}
