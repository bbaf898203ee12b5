/* Bringing the untouched pages of a stack into the kernel's reach. */
#include "psrun/source/perf/stack_pages.h"

#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "psprof/clock.h"

#define PAGE_BYTES 4096
#define PAGES_MAX 16
#define PATIENCE_MIN_NS NS_PER_MS
#define PATIENCE_SHARE 32
/* From then on, a filling ring wakes psrun about as soon. A busy machine takes longer for them. */
#define YOUTH_SAMPLES 700
/* Times PAGES_MAX: room for thread-local data, and for the most that a sample copies. */
#define NEW_STACK_STEPS 3
#define NEW_STACK_TRIES 32

void stack_pages_begin(struct stack_pages *pages)
{
        pages->began_ns = pages->began_ns ?: clock_now_ns();
}

uint64_t stack_pages_patience_ns(const struct stack_pages *pages)
{
        if (!pages->began_ns || pages->samples >= YOUTH_SAMPLES)
                return UINT64_MAX;
        return MAX((clock_now_ns() - pages->began_ns) / PATIENCE_SHARE, PATIENCE_MIN_NS);
}

/* Reads a byte at each step, up to the first that cannot be read. False if there is one. */
static bool read_pages(int32_t tid, uint64_t address, int64_t step, size_t bytes)
{
        struct iovec there[PAGES_MAX];
        char here[PAGES_MAX];
        size_t count = 0;

        for (; count < PAGES_MAX && count * PAGE_BYTES < bytes; address += (uint64_t)step)
                there[count++] = (struct iovec){(void *)address, 1};
        return count == 0 || process_vm_readv(tid, &(struct iovec){here, count}, 1, there, count,
                                              0) == (ssize_t)count;
}

/* The C library keeps a thread's list of robust mutexes in its descriptor, at the top of its stack.
 * False if the thread has yet to tell the kernel of that list. */
static bool read_new_stack(int32_t tid)
{
        const size_t step_bytes = (size_t)PAGES_MAX * PAGE_BYTES;
        uintptr_t top = 0;
        size_t size;

        if (syscall(SYS_get_robust_list, tid, &top, &size) != 0)
                return true;
        for (size_t done = 0; top && done < NEW_STACK_STEPS * step_bytes; done += step_bytes)
                if (!read_pages(tid, top - done, -PAGE_BYTES, step_bytes))
                        break;
        return top != 0;
}

void stack_pages_meet_thread(struct stack_pages *pages, int32_t tid)
{
        if (pages->new_count < STACK_PAGES_NEW_THREADS)
                pages->new_threads[pages->new_count++] = (struct new_stack){tid};
}

void stack_pages_prepare(struct stack_pages *pages)
{
        size_t kept = 0;

        for (size_t i = 0; i < pages->new_count; i++) {
                struct new_stack thread = pages->new_threads[i];

                if (!read_new_stack(thread.tid) && ++thread.tries < NEW_STACK_TRIES)
                        pages->new_threads[kept++] = thread;
        }
        pages->new_count = kept;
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
        pages->samples++;
        pages->context = context;
        context->extend = read_missing_pages;
        context->owner = pages;
}
