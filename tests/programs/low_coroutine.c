/* Sleeps on a stack in its data. Linked statically, it has that and its code below 4 GB. */
#include <time.h>
#include <ucontext.h>

static void nap(void)
{
        nanosleep(&(struct timespec){.tv_nsec = 300000000}, NULL);
}

int main(void)
{
        static char stack[1 << 16];
        ucontext_t outer, inner;

        getcontext(&inner);
        inner.uc_stack = (stack_t){stack, .ss_size = sizeof(stack)};
        inner.uc_link = &outer;
        makecontext(&inner, nap, 0);
        return swapcontext(&outer, &inner);
}
