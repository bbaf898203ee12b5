/* While a thread works, starts a child in every way. Each child works in a function of its own. */
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include "work.h"

#define MS 50

WORKER(in_thread)
WORKER(after_fork)
WORKER(in_forked_thread)
WORKER(after_second_fork)
WORKER(by_vfork)
WORKER(by_system)
WORKER(by_popen)
WORKER(by_spawn)
WORKER(by_fexecve)
WORKER(after_failed_exec)

static void *run_thread(void *unused)
{
        in_thread(MS);
        return unused;
}

static int run_forked_thread(void *unused)
{
        in_forked_thread(MS);
        return unused ? 0 : -7;
}

static void reap(pid_t child)
{
        int status;

        CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void live_as_fork(void)
{
        thrd_t thread;
        int result;

        after_fork(MS);
        CHECK(thrd_create(&thread, run_forked_thread, NULL) == thrd_success);
        CHECK(thrd_join(thread, &result) == thrd_success && result == -7);
        pid_t child = fork();

        if (child == 0)
                after_second_fork(MS);
        else
                reap(child);
        _exit(0);
}

static void start_programs(char *self)
{
        char line[64] = "";
        /* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): it is what is tested. */
        pid_t child = vfork();

        if (child == 0) {
                execl(self, self, "vfork", NULL);
                _exit(1);
        }
        reap(child);
        setenv("SELF", self, 1);
        CHECK(system("\"$SELF\" 'system'; exit 3") == 3 << 8);
        FILE *output = popen("\"$SELF\" popen; echo \"it's $0\"", "r");

        CHECK(fgets(line, sizeof(line), output) && !strcmp(line, "it's sh\n") && !pclose(output));
        CHECK(posix_spawnp(&child, self, NULL, NULL, (char *[]){self, "spawn", NULL}, environ) ==
              0);
        reap(child);
        child = fork();
        if (child == 0)
                fexecve(open(self, O_RDONLY), (char *[]){self, "fexecve", NULL}, environ);
        reap(child);
}

int main(int argc, char **argv)
{
        const char *ways[] = {"vfork", "system", "popen", "spawn", "fexecve"};
        void (*workers[])(double) = {by_vfork, by_system, by_popen, by_spawn, by_fexecve};
        pthread_t thread;

        for (size_t i = 0; argc > 1 && i < sizeof(ways) / sizeof(ways[0]); i++)
                if (strcmp(argv[1], ways[i]) == 0)
                        workers[i](MS);
        if (argc > 1)
                return 0;
        pthread_create(&thread, NULL, run_thread, NULL);
        pid_t child = fork();

        if (child == 0)
                live_as_fork();
        reap(child);
        start_programs(argv[0]);
        CHECK(execlp("no-such-program", "no-such-program", NULL) == -1);
        after_failed_exec(MS);
        return pthread_join(thread, NULL);
}
