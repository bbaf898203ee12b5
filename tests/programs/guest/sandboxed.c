/* Works, confines itself as a sandbox does, and works again. The argument says how:
 *   prctl, syscall  a filter that kills at any call but the few that the program makes
 *   threads         the same on all threads at once, while another one is working
 *   strict          the kernel's strict mode
 *   spawn           a filter that kills at the calls of profilers, in a vfork child that execs */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

#define NUMBER BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))
#define RULE(name, action) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1), OTHERWISE(action)
#define OTHERWISE(action) BPF_STMT(BPF_RET | BPF_K, action)
#define FILTER(rules) (&(struct sock_fprog){sizeof(rules) / sizeof((rules)[0]), rules})
#define KILL_PROCESS 0x80000000U

static struct sock_filter only_few[] = {
        NUMBER, RULE(write, SECCOMP_RET_ALLOW), RULE(exit_group, SECCOMP_RET_ALLOW),
        RULE(rt_sigreturn, SECCOMP_RET_ALLOW), OTHERWISE(KILL_PROCESS)};
static struct sock_filter no_profilers[] = {NUMBER, RULE(perf_event_open, KILL_PROCESS),
                                            RULE(timer_create, KILL_PROCESS),
                                            OTHERWISE(SECCOMP_RET_ALLOW)};
static _Atomic int is_spinning;

WORKER(work)

/* Without a system call. */
static void *spin(void *rounds)
{
        is_spinning = 1;
        for (long i = 0; i != (long)rounds; i++)
                __asm__ volatile("");
        return NULL;
}

static int spawn(char *self)
{
        int status;

        /* NOLINTBEGIN(clang-analyzer-*): launchers of sandboxes do just this. */
        if (vfork() == 0) {
                prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, FILTER(no_profilers));
                execl(self, self, "nothing", NULL);
                _exit(1);
        }
        /* NOLINTEND(clang-analyzer-*) */
        return wait(&status) < 0 || status != 0;
}

int main(int argc, char **argv)
{
        CHECK(argc == 2 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
        int all_threads = strcmp(argv[1], "threads") == 0;
        pthread_t thread;

        if (all_threads)
                CHECK(pthread_create(&thread, NULL, spin, (void *)-1L) == 0);
        while (all_threads && !is_spinning)
                continue;
        work(50);
        if (strcmp(argv[1], "spawn") == 0)
                return spawn(argv[0]);
        if (strcmp(argv[1], "prctl") == 0)
                CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, FILTER(only_few)) == 0);
        if (strcmp(argv[1], "syscall") == 0 || all_threads)
                CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                              all_threads ? SECCOMP_FILTER_FLAG_TSYNC : 0, FILTER(only_few)) == 0);
        if (strcmp(argv[1], "strict") == 0)
                CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
        spin((void *)100000000L);
        CHECK(write(STDOUT_FILENO, "alive\n", 6) == 6);
        if (strcmp(argv[1], "strict") == 0)
                syscall(SYS_exit, 0);
        return 0;
}
