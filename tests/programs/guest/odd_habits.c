/* Does what its argument names, which a sample could turn into a crash or a hang. */
#include <dlfcn.h>
#include <elf.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bare.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

WORKER(work)

static char **variables;

#ifdef LOCKED_CLOCK
int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
        static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

        pthread_mutex_lock(&lock);
        for (volatile int i = 0; i < 20000; i++)
                continue;
        long result = syscall(SYS_clock_gettime, clock_id, tp);

        pthread_mutex_unlock(&lock);
        return (int)result;
}
#endif

static void read_clock(void)
{
        for (double end = now_ms() + 40; now_ms() < end;)
                continue;
}

static sigjmp_buf recovered;

static void recover(int number)
{
        work(40);
        siglongjmp(recovered, number);
}

static int descend(int depth) // NOLINT(misc-no-recursion)
{
        volatile char frame[200] = {1};

        return depth < 0 ? 0 : descend(depth + 1) + frame[0];
}

static void overflow(void)
{
        static char stack[65536];

        CHECK(sigaltstack(&(stack_t){stack, .ss_size = sizeof(stack)}, NULL) == 0);
        sigaction(SIGSEGV, &(struct sigaction){.sa_handler = recover, .sa_flags = SA_ONSTACK},
                  NULL);
        if (!sigsetjmp(recovered, 1))
                descend(0);
}

static void guard_page(void)
{
        size_t size = (size_t)getpagesize();
        char room[2 * size];
        char *page = room + size - (uintptr_t)room % size;

        CHECK(mprotect(page, size, PROT_NONE) == 0);
        work(40);
        void *volatile block = malloc(8 << 20);

        free(block);
        CHECK(mprotect(page, size, PROT_READ | PROT_WRITE) == 0);
}

/* The smallest that the kernel takes. */
static void small_signal_stack(void)
{
        static char room[65536];
        size_t size = 2048;

        while (sigaltstack(&(stack_t){room + sizeof(room) - size, .ss_size = size}, NULL) != 0)
                CHECK((size += 256) < sizeof(room));
        work(40);
        for (size_t i = 0; i < sizeof(room) - size; i++)
                CHECK(!room[i]);
}

static void old_signal_calls(void)
{
        CHECK(sigignore(SIGSTKFLT) == 0);
        work(20);
        CHECK(sigset(SIGSTKFLT, SIG_HOLD) == SIG_IGN && sigset(SIGSTKFLT, SIG_DFL) == SIG_HOLD);
        CHECK(ssignal(SIGSTKFLT, SIG_DFL) == SIG_DFL && sigset(SIGKILL, SIG_IGN) == SIG_ERR);
        work(20);
}

/* The child keeps copies of all descriptors until the new program has ended. */
static void fork_and_exec(void)
{
        int ends[2];

        CHECK(pipe(ends) == 0);
        if (arch_syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0, 0) == 0) {
                close(ends[1]);
                _exit((int)read(ends[0], ends, 1));
        }
        execve("/proc/self/exe", (char *[]){"odd_habits", "unfollowed", NULL},
               (char *[]){"PSPROF_AGENT=", NULL});
}

static void spawn_elsewhere(void)
{
        posix_spawn_file_actions_t actions;

        posix_spawn_file_actions_init(&actions);
        /* The C library has this from version 2.29. */
        int (*add_chdir)(posix_spawn_file_actions_t *, const char *) =
                dlsym(RTLD_DEFAULT, "posix_spawn_file_actions_addchdir_np");

        CHECK(add_chdir && add_chdir(&actions, "inner") == 0);
        CHECK(posix_spawn(NULL, "./spawned", &actions, NULL, (char *[]){"spawned", NULL},
                          (char *[]){NULL}) == 0);
        wait(NULL);
}

static void auxiliary_vector(void)
{
        while (*variables++)
                continue;
        for (const Elf64_auxv_t *entry = (void *)variables; entry->a_type != AT_PAGESZ; entry++)
                CHECK(entry->a_type != AT_NULL);
}

int main(int argc, char **argv, char **envp)
{
        static const struct {
                const char *name;
                void (*habit)(void);
        } habits[] = {
#define HABIT(name) {#name, name}
                HABIT(read_clock),         HABIT(overflow),         HABIT(guard_page),
                HABIT(small_signal_stack), HABIT(old_signal_calls), HABIT(fork_and_exec),
                HABIT(auxiliary_vector),   HABIT(spawn_elsewhere),
        };

        variables = envp;
        for (size_t i = 0; argc > 1 && i < sizeof(habits) / sizeof(habits[0]); i++)
                if (strcmp(argv[1], habits[i].name) == 0)
                        habits[i].habit();
        work(20);
        return 0;
}
