/* Bringing the untouched pages of a stack into the kernel's reach. */
#include "psrun/source/perf/stack_pages.h"

#include <sys/param.h>
#include <sys/uio.h>

#include "psprof/clock.h"

#define PAGE_BYTES 4096
#define PAGES_MAX 16
#define PATIENCE_MIN_NS NS_PER_MS
#define PATIENCE_SHARE 32
/* From then on, a filling ring wakes psrun as soon. */
#define YOUTH_NS (500 * NS_PER_MS)

void stack_pages_begin(struct stack_pages *pages)
{
        pages->began_ns = pages->began_ns ?: clock_now_ns();
}

uint64_t stack_pages_patience_ns(const struct stack_pages *pages)
{
        uint64_t age_ns = pages->began_ns ? clock_now_ns() - pages->began_ns : YOUTH_NS;

        return age_ns < YOUTH_NS ? MAX(age_ns / PATIENCE_SHARE, PATIENCE_MIN_NS) : UINT64_MAX;
}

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
