/* Works where no preloaded library can follow, in four processes at once, until its input ends.
 * With "reset", it takes the default action for SIGSTKFLT instead, and works for 100 ms. */
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "bare.h"

WORKER(in_thread)
WORKER(in_child)
WORKER(in_program)
WORKER(in_handler)

static void work_until_told(void (*worker)(double ms))
{
        do
                worker(30);
        while (poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 0) == 0);
}

static int run_thread(void *unused)
{
        (void)unused;
        work_until_told(in_thread);
        return 0;
}

static void handle(int number)
{
        (void)number;
        work_until_told(in_handler);
}

static void work_on_signal_stack(void)
{
        static char stack[1 << 16];
        struct sigaction action = {.sa_handler = handle, .sa_flags = SA_ONSTACK};

        sigfillset(&action.sa_mask);
        CHECK(sigaltstack(&(stack_t){stack, 0, sizeof(stack)}, NULL) == 0);
        CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);
}

int main(int argc, char **argv)
{
        if (argc > 1 && strcmp(argv[1], "reset") == 0) {
                CHECK(arch_syscall(SYS_rt_sigaction, SIGSTKFLT, (long)(long[4]){0}, 0, 8, 0, 0) ==
                      0);
                in_program(100);
        } else if (argc > 1) {
                prctl(PR_SET_NAME, "bare_program");
                work_until_told(in_program);
        } else if (arch_syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0, 0) == 0) {
                prctl(PR_SET_NAME, "bare_child");
                work_until_told(in_child);
        } else if (fork() == 0) {
                arch_syscall(SYS_execve, (long)argv[0], (long)(char *[]){argv[0], "again", NULL},
                             (long)environ, 0, 0, 0);
        } else if (fork() == 0) {
                work_on_signal_stack();
        } else {
                run_bare_thread(run_thread);
                while (wait(NULL) > 0)
                        continue;
        }
        return 0;
}
