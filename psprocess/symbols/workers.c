/* Forking workers, and giving each one job after another through a socket.
 *
 * A damaged file may corrupt a worker that then fails on a later, sound one. So a failure counts
 * only if it comes in a worker's first job; any other job is given to a new worker. */
#include "psprocess/symbols/workers.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "psprof/clock.h"
#include "psprof/machine.h"
#include "psprof/progress.h"

/* Patience is counted in ticks, of which a stopped process gets one however long it is stopped. */
#define PATIENCE_TICKS 20
#define STATUS_NO_MEMORY 123
#define STATUS_HUNG 124
/* A worker ends after so much work, beside which a fork is cheap. Whatever memory and descriptors
 * the libraries have kept end with it. */
#define SHIFT_JOBS 200
#define SHIFT_NS 100000000

/* Comes before each answer. */
struct answer_head {
        uint64_t size;
        uint64_t is_last; /* of this worker's */
};

struct worker {
        pid_t pid;
        struct worker_job *job;
        bool is_new; /* this is its first job */
        struct answer_head head;
        size_t head_bytes; /* that have arrived */
};

struct crew {
        job_vec *jobs;
        unsigned patience_ms;
        size_t started;
        index_vec again; /* jobs that wait for a new worker */
        VEC(struct worker) workers;
        VEC(struct pollfd) sockets; /* one for each worker */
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

static bool send_all(int fd, const void *bytes, size_t size)
{
        for (size_t sent = 0; sent < size;) {
                ssize_t part = TEMP_FAILURE_RETRY(
                        send(fd, (const char *)bytes + sent, size - sent, MSG_NOSIGNAL));

                if (part < 0)
                        return false;
                sent += (size_t)part;
        }
        return true;
}

static _Noreturn void serve(const struct crew *crew, uint32_t index, int fd)
{
        uint64_t start_ns = clock_now_ns();

        prctl(PR_SET_PDEATHSIG, SIGKILL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        watch_memory();
        for (unsigned done = 1;; done++) {
                const struct worker_job *job = &crew->jobs->items[index];
                struct worker_message answer = {0};

                worker_made_progress();
                set_watchdog(crew->patience_ms);
                errno = 0;
                job->work(job->input, &answer);
                set_watchdog(0);

                struct answer_head head = {answer.bytes.count,
                                           done == SHIFT_JOBS ||
                                                   clock_now_ns() - start_ns > SHIFT_NS};

                if (!send_all(fd, &head, sizeof(head)) ||
                    !send_all(fd, answer.bytes.items, head.size))
                        _exit(1);
                if (head.is_last || TEMP_FAILURE_RETRY(recv(fd, &index, sizeof(index),
                                                            MSG_WAITALL)) != sizeof(index))
                        _exit(0);
                message_deinit(&answer);
        }
}

static bool start_worker(struct crew *crew, uint32_t index, struct error *err)
{
        int ends[2];

        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
                return error_errno(err, "cannot make a pipe to read the binaries");
        AUTO_CLOSE int their_end = ends[1];
        pid_t pid = fork();

        if (pid == 0)
                serve(crew, index, their_end);
        if (pid < 0) {
                release_descriptor(&ends[0]);
                return error_errno(err, "cannot start a process to read the binaries");
        }
        *vec_push(&crew->workers) = (struct worker){pid, &crew->jobs->items[index], true};
        *vec_push(&crew->sockets) = (struct pollfd){.fd = ends[0], .events = POLLIN};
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

/* Gives its status. */
static int dismiss_worker(struct crew *crew, size_t index)
{
        struct worker *worker = &crew->workers.items[index];
        int status = -1;

        /* Later workers have copies of the descriptor, so closing it would tell this one nothing.
         */
        shutdown(crew->sockets.items[index].fd, SHUT_RDWR);
        close(crew->sockets.items[index].fd);
        TEMP_FAILURE_RETRY(waitpid(worker->pid, &status, 0));
        *worker = crew->workers.items[--crew->workers.count];
        crew->sockets.items[index] = crew->sockets.items[--crew->sockets.count];
        return status;
}

static void take_failure(struct crew *crew, size_t index)
{
        struct worker worker = crew->workers.items[index];
        int status = dismiss_worker(crew, index);

        message_deinit(&worker.job->answer);
        if (!worker.is_new) {
                *vec_push(&crew->again) = (uint32_t)(worker.job - crew->jobs->items);
                return;
        }
        worker.job->lacked_memory = status == W_EXITCODE(STATUS_NO_MEMORY, 0);
        worker.job->failure = describe_failure(status);
}

static void give_next_job(struct crew *crew, size_t index)
{
        struct worker *worker = &crew->workers.items[index];
        uint32_t next = (uint32_t)crew->started;

        if (worker->head.is_last || next == crew->jobs->count ||
            !send_all(crew->sockets.items[index].fd, &next, sizeof(next))) {
                dismiss_worker(crew, index);
                return;
        }
        *worker = (struct worker){worker->pid, &crew->jobs->items[crew->started++]};
}

static void receive(struct crew *crew, size_t index)
{
        struct worker *worker = &crew->workers.items[index];
        text_buffer *answer = &worker->job->answer.bytes;
        char chunk[65536];
        ssize_t size =
                TEMP_FAILURE_RETRY(read(crew->sockets.items[index].fd, chunk, sizeof(chunk)));

        if (size <= 0)
                return take_failure(crew, index);

        size_t of_head = MIN((size_t)size, sizeof(worker->head) - worker->head_bytes);

        memcpy((char *)&worker->head + worker->head_bytes, chunk, of_head);
        worker->head_bytes += of_head;
        text_append(answer, chunk + of_head, (size_t)size - of_head);
        if (worker->head_bytes == sizeof(worker->head) && answer->count >= worker->head.size)
                give_next_job(crew, index);
}

/* False if there is no job to start, or no process for it. */
static bool start_next_worker(struct crew *crew, struct error *err)
{
        if (crew->again.count) {
                if (!start_worker(crew, crew->again.items[crew->again.count - 1], err))
                        return false;
                crew->again.count--;
                return true;
        }
        if (crew->started == crew->jobs->count || !start_worker(crew, (uint32_t)crew->started, err))
                return false;
        crew->started++;
        return true;
}

bool workers_run(job_vec *jobs, unsigned patience_ms, struct error *err)
{
        struct crew crew = {jobs, patience_ms};
        size_t cores = machine_usable_cpus();

        /* Ignoring it is inherited, and would lose the workers' statuses. */
        signal(SIGCHLD, SIG_DFL);
        /* BFD gives up through exit, which would write pending output a second time. */
        fflush(NULL);
        for (;;) {
                while (crew.workers.count < cores && start_next_worker(&crew, err))
                        continue;
                if (crew.workers.count == 0)
                        break;
                progress_show("reading binaries: %zu of %zu", crew.started, jobs->count);
                if (poll(crew.sockets.items, crew.sockets.count, 500) <= 0)
                        continue;
                for (size_t i = crew.sockets.count; i-- > 0;)
                        if (crew.sockets.items[i].revents)
                                receive(&crew, i);
        }
        progress_clear();

        bool are_done = crew.started == jobs->count && !crew.again.count;

        vec_deinit(&crew.again);
        vec_deinit(&crew.workers);
        vec_deinit(&crew.sockets);
        return are_done || error_advise(err, "raise the limit (see ulimit -a)");
}

void jobs_deinit(job_vec *jobs)
{
        vec_each(job, jobs)
                message_deinit(&job->answer);
        vec_deinit(jobs);
}
