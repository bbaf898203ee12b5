/* The kernel's copy of a stack ends at the first page that is not in memory, as in a local buffer
 * that is only partly used. Reading such a page from outside maps the shared page of zeroes there,
 * which costs the program no memory, and later copies pass it. */
#ifndef PSRUN_SOURCE_PERF_STACK_PAGES_H
#define PSRUN_SOURCE_PERF_STACK_PAGES_H

#include "psrun/stream/record.h"

#define STACK_PAGES_THREADS 1024
#define STACK_PAGES_NEW_THREADS 256

/* All zeroes is the initial state. */
struct stack_pages {
        int32_t prepared[STACK_PAGES_THREADS]; /* threads, by the low bits of their ids */
        uint64_t began_ns;                     /* when sampling did, or 0 */
        uint64_t samples;
        struct new_stack {
                int32_t tid;
                uint32_t tries;
        } new_threads[STACK_PAGES_NEW_THREADS];
        size_t new_count;
        /* Of the latest sample: */
        int32_t tid;
        const struct user_context *context;
};

/* Call it when sampling begins. Only the first call counts. */
void stack_pages_begin(struct stack_pages *pages);
/* How long samples may wait in the rings, or UINT64_MAX. A thread's stacks may be cut until psrun
 * has seen one, so in a young run that is a small part of the time so far. */
uint64_t stack_pages_patience_ns(const struct stack_pages *pages);

/* Call the first for each new thread but a process's first, and the second after each reading of
 * the rings. That reads the top of their stacks, so a pool's threads are ready before they have
 * work. */
void stack_pages_meet_thread(struct stack_pages *pages, int32_t tid);
void stack_pages_prepare(struct stack_pages *pages);

/* At a thread's first sample, reads the pages below it. It also has context->extend read those that
 * the copy lacks, so context must stay in place while the record is delivered. */
void stack_pages_attend(struct stack_pages *pages, int32_t tid, struct user_context *context);

#endif
