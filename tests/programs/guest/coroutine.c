/* Works on a small stack of its own making, which ends at memory that cannot be read. */
#include <sys/mman.h>
#include <ucontext.h>

#include "work.h"

#define STACK_BYTES (64 << 10)

WORKER(work)

static void coroutine(void)
{
        work(50);
        __asm__ volatile("");
}

int main(void)
{
        char *stack = mmap(NULL, 2 * STACK_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        ucontext_t caller;
        ucontext_t callee;

        CHECK(mprotect(stack, STACK_BYTES, PROT_READ | PROT_WRITE) == 0);
        getcontext(&callee);
        callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
        callee.uc_link = &caller;
        makecontext(&callee, coroutine, 0);
        return swapcontext(&caller, &callee);
}
