/* Forking workers, and gathering their answers through pipes. */
#include "psprocess/symbols/workers.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "psprof/machine.h"
#include "psprof/progress.h"

/* Patience is counted in ticks, of which a stopped process gets one however long it is stopped. */
#define PATIENCE_TICKS 20
#define STATUS_NO_MEMORY 123
#define STATUS_HUNG 124

struct worker {
        pid_t pid;
        struct worker_job *job;
};

struct crew {
        VEC(struct worker) workers;
        VEC(struct pollfd) pipes; /* one for each worker */
};

static volatile sig_atomic_t idle_ticks;

void worker_made_progress(void)
{
        idle_ticks = 0;
}

static void end_without_memory(void)
{
        _exit(STATUS_NO_MEMORY);
}

void worker_check_memory(void)
{
        if (errno == ENOMEM && alloc_failure_handler == end_without_memory)
                end_without_memory();
}

/* Libraries also meet a failed allocation by calling exit, by aborting, or by using the NULL. */
static void check_memory_at_crash(int number)
{
        worker_check_memory();
        raise(number);
}

static void watch_memory(void)
{
        struct sigaction action = {.sa_handler = check_memory_at_crash, .sa_flags = SA_RESETHAND};

        errno = 0;
        alloc_failure_handler = end_without_memory;
        atexit(worker_check_memory);
        sigaction(SIGSEGV, &action, NULL);
        sigaction(SIGABRT, &action, NULL);
}

static void count_tick(int number)
{
        (void)number;
        if (++idle_ticks > PATIENCE_TICKS)
                _exit(STATUS_HUNG);
}

static void set_watchdog(unsigned patience_ms)
{
        long tick_us = patience_ms * 1000L / PATIENCE_TICKS;
        struct timeval tick = {tick_us / 1000000, tick_us % 1000000};
        struct sigaction action = {.sa_handler = count_tick, .sa_flags = SA_RESTART};
        sigset_t alarm_only;

        sigaction(SIGALRM, &action, NULL);
        sigemptyset(&alarm_only);
        sigaddset(&alarm_only, SIGALRM);
        sigprocmask(SIG_UNBLOCK, &alarm_only, NULL);
        setitimer(ITIMER_REAL, &(struct itimerval){tick, tick}, NULL);
}

static _Noreturn void serve(struct worker_job *job, int fd, unsigned patience_ms)
{
        const text_buffer *bytes = &job->answer.bytes;

        prctl(PR_SET_PDEATHSIG, SIGKILL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        set_watchdog(patience_ms);
        watch_memory();
        job->work(job->input, &job->answer);
        set_watchdog(0);
        for (size_t sent = 0; sent < bytes->count;) {
                ssize_t size = write(fd, bytes->items + sent, bytes->count - sent);

                if (size < 0)
                        _exit(1);
                sent += (size_t)size;
        }
        _exit(0);
}

static bool start_worker(struct crew *crew, struct worker_job *job, unsigned patience_ms,
                         struct error *err)
{
        int ends[2];

        if (pipe2(ends, O_CLOEXEC) != 0)
                return error_errno(err, "cannot make a pipe to read the binaries");
        AUTO_CLOSE int write_end = ends[1];
        pid_t pid = fork();

        if (pid == 0)
                serve(job, write_end, patience_ms);
        if (pid < 0) {
                release_descriptor(&ends[0]);
                return error_errno(err, "cannot start a process to read the binaries");
        }
        *vec_push(&crew->workers) = (struct worker){pid, job};
        *vec_push(&crew->pipes) = (struct pollfd){.fd = ends[0], .events = POLLIN};
        return true;
}

static const char *describe_failure(int status)
{
        switch (status) {
        case W_EXITCODE(STATUS_NO_MEMORY, 0):
                return "out of memory";
        case W_EXITCODE(STATUS_HUNG, 0):
                return "its reader hung";
        case W_EXITCODE(0, SIGKILL):
                return "its reader crashed or was killed, perhaps for the memory that it took";
        default:
                return "its reader crashed";
        }
}

static void dismiss_worker(struct crew *crew, size_t index)
{
        struct worker *worker = &crew->workers.items[index];
        int status = -1;

        close(crew->pipes.items[index].fd);
        TEMP_FAILURE_RETRY(waitpid(worker->pid, &status, 0));
        worker->job->lacked_memory = status == W_EXITCODE(STATUS_NO_MEMORY, 0);
        if (status != 0)
                worker->job->failure = describe_failure(status);
        *worker = crew->workers.items[--crew->workers.count];
        crew->pipes.items[index] = crew->pipes.items[--crew->pipes.count];
}

static void gather_answers(struct crew *crew)
{
        if (poll(crew->pipes.items, crew->pipes.count, 500) <= 0)
                return;
        for (size_t i = crew->pipes.count; i-- > 0;) {
                char chunk[65536];

                if (!crew->pipes.items[i].revents)
                        continue;
                ssize_t size =
                        TEMP_FAILURE_RETRY(read(crew->pipes.items[i].fd, chunk, sizeof(chunk)));

                if (size > 0)
                        text_append(&crew->workers.items[i].job->answer.bytes, chunk, (size_t)size);
                else
                        dismiss_worker(crew, i);
        }
}

bool workers_run(job_vec *jobs, unsigned patience_ms, struct error *err)
{
        struct crew crew = {0};
        size_t cores = machine_usable_cpus();
        size_t started = 0;

        /* Ignoring it is inherited, and would lose the workers' statuses. */
        signal(SIGCHLD, SIG_DFL);
        /* BFD gives up through exit, which would write pending output a second time. */
        fflush(NULL);
        for (;;) {
                while (started < jobs->count && crew.workers.count < cores &&
                       start_worker(&crew, &jobs->items[started], patience_ms, err))
                        started++;
                if (crew.workers.count == 0)
                        break;
                progress_show("reading binaries: %zu of %zu", started, jobs->count);
                gather_answers(&crew);
        }
        progress_clear();
        vec_deinit(&crew.workers);
        vec_deinit(&crew.pipes);
        return started == jobs->count || error_advise(err, "raise the limit (see ulimit -a)");
}

void jobs_deinit(job_vec *jobs)
{
        vec_each(job, jobs)
                message_deinit(&job->answer);
        vec_deinit(jobs);
}
