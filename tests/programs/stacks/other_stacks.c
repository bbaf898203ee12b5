/* Works on stacks that are not simply the thread's own. Each argument names a function that does.
 */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <threads.h>
#include <ucontext.h>
#include <unistd.h>

#include "../burn.h"

#define FRAME __attribute__((noinline))
#define KEEP_FRAME __asm__ volatile("" ::: "memory")
#define STACK_BYTES (60 << 10)
#define WORKS(name)                                                                                \
        FRAME void name(void)                                                                      \
        {                                                                                          \
                BURN(25);                                                                          \
        }
#define WORKS_AND_LEAVES(name)                                                                     \
        FRAME void name(void)                                                                      \
        {                                                                                          \
                BURN(25);                                                                          \
                leave();                                                                           \
        }
#define HOLDS(name, bytes, callee)                                                                 \
        FRAME void name(void)                                                                      \
        {                                                                                          \
                char room[bytes];                                                                  \
                                                                                                   \
                __asm__ volatile("" ::"r"(memset(room, 0, sizeof(room))) : "memory");              \
                callee();                                                                          \
                KEEP_FRAME;                                                                        \
        }

void start_fiber(void *top, void (*function)(void), void (*end)(void));
void start_by_stub(void *top, void (*function)(void));
void call_on(void *top, void (*function)(void));

static jmp_buf back;

FRAME void leave(void)
{
        longjmp(back, 1);
}

WORKS(in_context)
WORKS(in_fiber)
WORKS_AND_LEAVES(in_open_fiber)
WORKS_AND_LEAVES(under_stub)
WORKS(on_other_stack)
WORKS(in_handler)
WORKS(in_thread)
WORKS(under_59_kb)
WORKS(under_120_kb)
WORKS(under_3_mb)
WORKS(under_6_mb)
HOLDS(hold_59_kb, 59 << 10, under_59_kb)
HOLDS(hold_120_kb, 120 << 10, under_120_kb)
HOLDS(hold_3_mb, 3 << 20, under_3_mb)
HOLDS(hold_3_mb_more, 3 << 20, under_6_mb)
HOLDS(hold_6_mb, 3 << 20, hold_3_mb_more)

/* It has a page that cannot be read above it. */
static char *new_stack_top_near(void *place)
{
        char *stack = mmap(place, 2 * STACK_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

        if (mprotect(stack, STACK_BYTES, PROT_READ | PROT_WRITE) != 0)
                exit(1);
        return stack + STACK_BYTES;
}

static char *new_stack_top(void)
{
        return new_stack_top_near(NULL);
}

FRAME static void run_context(void)
{
        ucontext_t caller;
        ucontext_t callee;

        getcontext(&callee);
        callee.uc_stack = (stack_t){.ss_sp = new_stack_top() - STACK_BYTES, .ss_size = STACK_BYTES};
        callee.uc_link = &caller;
        makecontext(&callee, in_context, 0);
        swapcontext(&caller, &callee);
}

FRAME static void run_fibers(void)
{
        run_context();
        if (!setjmp(back))
                start_fiber(new_stack_top(), in_fiber, leave);
        if (!setjmp(back))
                start_fiber(new_stack_top(), in_open_fiber, NULL);
        if (!setjmp(back))
                start_by_stub(new_stack_top(), under_stub);
}

/* So near the thread's own stack that its frames could be those of one large stack. */
FRAME static void switch_stack(void)
{
        call_on(new_stack_top_near((char *)__builtin_frame_address(0) - (1 << 30)), on_other_stack);
        KEEP_FRAME;
}

FRAME static void handle(int number)
{
        (void)number;
        in_handler();
        KEEP_FRAME;
}

FRAME static void take_signal(void)
{
        sigaltstack(&(stack_t){.ss_sp = new_stack_top() - STACK_BYTES, .ss_size = STACK_BYTES},
                    NULL);
        sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_ONSTACK}, NULL);
        raise(SIGUSR1);
        KEEP_FRAME;
}

/* Its result must be converted, so whoever calls it for a pthread keeps a frame. */
FRAME static int c11_thread(void *unused)
{
        in_thread();
        return unused != NULL;
}

FRAME static void start_c11_thread(void)
{
        thrd_t thread;

        if (thrd_create(&thread, c11_thread, NULL) == thrd_success)
                thrd_join(thread, NULL);
}

FRAME static void wait_in_vfork(void)
{
        /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
        if (vfork() == 0) {
                usleep(100000);
                _exit(0);
        }
        /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
}

#define CASE(function)                                                                             \
        {                                                                                          \
#function, function                                                                \
        }

int main(int count, char **words)
{
        static const struct {
                const char *name;
                void (*run)(void);
        } cases[] = {CASE(run_fibers),       CASE(switch_stack), CASE(take_signal),
                     CASE(start_c11_thread), CASE(hold_59_kb),   CASE(hold_120_kb),
                     CASE(hold_3_mb),        CASE(hold_6_mb),    CASE(wait_in_vfork)};

        for (int i = 1; i < count; i++)
                for (size_t n = 0; n < sizeof(cases) / sizeof(*cases); n++)
                        if (strcmp(words[i], cases[n].name) == 0)
                                cases[n].run();
        return 0;
}
