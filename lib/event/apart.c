/* Running code in a child process, so that nothing it does stays in this one. */
#include "lib/event/apart.h"

#include <errno.h>
#include <fcntl.h>
#include <stdalign.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

struct exchange {
        bool done; /* not the exit status, which is lost when SIGCHLD is ignored */
        alignas(max_align_t) unsigned char data[];
};

static _Noreturn void work_silently(void (*work)(void *data), struct exchange *exchange)
{
        int null = open("/dev/null", O_WRONLY);

        dup2(null, STDOUT_FILENO);
        dup2(null, STDERR_FILENO);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        work(exchange->data);
        exchange->done = true;
        _exit(0);
}

static bool fork_and_wait(void (*work)(void *data), struct exchange *exchange, struct error *err)
{
        pid_t child = fork();

        if (child < 0)
                return error_errno(err, "cannot start a process");
        if (child == 0)
                work_silently(work, exchange);
        while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
                ;
        if (!exchange->done) {
                error_set(err, "it crashed");
                err->code = EINTR;
        }
        return exchange->done;
}

bool run_apart(void (*work)(void *data), void *data, size_t size, struct error *err)
{
        size_t mapped = sizeof(struct exchange) + size;
        struct exchange *exchange =
                mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

        if (exchange == MAP_FAILED)
                return error_errno(err, "cannot map memory");
        memcpy(exchange->data, data, size);

        bool done = fork_and_wait(work, exchange, err);

        if (done)
                memcpy(data, exchange->data, size);
        munmap(exchange, mapped);
        return done;
}
