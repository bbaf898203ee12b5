/* Works for 40 ms in each of the unusual places that its arguments name. */
#include <aio.h>
#include <errno.h>
#include <fcntl.h>
#include <mqueue.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "bare.h"

WORKER(in_timer)
WORKER(in_queue)
WORKER(in_aio)
WORKER(in_list)
WORKER(in_handler)
WORKER(in_clone)
WORKER(in_fork_by_number)
WORKER(in_reset_by_number)
WORKER(in_other_user)
WORKER(in_other_root)
WORKER(in_full_table)
WORKER(in_exec)

static sem_t done;
static void (*worker)(double ms);

static void call_back(union sigval value)
{
        CHECK(value.sival_ptr == &done);
        worker(40);
        sem_post(&done);
}

static struct sigevent notice = {.sigev_notify = SIGEV_THREAD,
                                 .sigev_notify_function = call_back,
                                 .sigev_value.sival_ptr = &done};

static void await_callback(void)
{
        CHECK(sem_wait(&done) == 0);
}

static void await_child(long child)
{
        int status;

        CHECK(child > 0 && waitpid((pid_t)child, &status, 0) == child && status == 0);
}

static void timer(void)
{
        timer_t id;

        CHECK(timer_create(CLOCK_MONOTONIC, &notice, &id) == 0);
        CHECK(notice.sigev_notify_function == call_back);
        CHECK(timer_settime(id, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL) == 0);
        await_callback();
        CHECK(timer_delete(id) == 0);
}

static void queue(void)
{
        char name[32];

        snprintf(name, sizeof(name), "/unusual-%d", getpid());
        mqd_t id = mq_open(name, O_RDWR | O_CREAT, 0600, &(struct mq_attr){0, 1, 1});

        CHECK(id >= 0 && mq_unlink(name) == 0);
        CHECK(mq_notify(id, &notice) == 0 && mq_send(id, "", 1, 0) == 0);
        await_callback();
}

static void aio(void)
{
        static char byte;
        static struct aiocb request = {.aio_buf = &byte, .aio_nbytes = 1};

        request.aio_fildes = open("/dev/zero", O_RDONLY);
        request.aio_sigevent = notice;
        CHECK(aio_read(&request) == 0);
        await_callback();
}

static void list(void)
{
        static char byte;
        static struct aiocb request = {.aio_lio_opcode = LIO_READ,
                                       .aio_buf = &byte,
                                       .aio_nbytes = 1,
                                       .aio_sigevent.sigev_notify = SIGEV_NONE};

        request.aio_fildes = open("/dev/zero", O_RDONLY);
        CHECK(lio_listio(LIO_NOWAIT, (struct aiocb *[]){&request}, 1, &notice) == 0);
        await_callback();
}

static void handle(int number)
{
        (void)number;
        worker(40);
}

static void handler(void)
{
        struct sigaction action = {.sa_handler = handle};

        sigfillset(&action.sa_mask);
        CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);
        sigemptyset(&action.sa_mask);
        CHECK(sigaction(SIGUSR1, &action, &action) == 0 && sigismember(&action.sa_mask, SIGSTKFLT));
        CHECK(sigaction(SIGUSR1, NULL, &action) == 0 && !sigismember(&action.sa_mask, SIGSTKFLT));
}

static int work_in_child(void *unused)
{
        (void)unused;
        worker(40);
        return 0;
}

/* The child's stack has no room for a signal's frame. The first call binds the clock's function. */
static void small_clone(void)
{
        enum { BYTES = 16384, USABLE = 2048 };
        char *stack = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

        now_ms();
        await_child(clone(work_in_child, stack + BYTES, SIGCHLD, NULL));
        for (int i = 0; i < BYTES - USABLE; i++)
                CHECK(!stack[i]);
}

static void fork_by_number(void)
{
        long child = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);

        if (child == 0)
                _exit(work_in_child(NULL));
        await_child(child);
}

static void exec_by_number(void)
{
        pid_t child = fork();

        if (child == 0) {
                CHECK(syscall(SYS_execve, "/", (char *[]){"/", NULL}, environ) == -1 &&
                      errno == EACCES);
                syscall(SYS_execve, "/proc/self/exe", (char *[]){"unusual", "exec", NULL}, environ);
                _exit(1);
        }
        await_child(child);
}

static void plainly(void)
{
        worker(40);
}

static void reset_by_number(void)
{
        long action[4] = {0};
        long before[4] = {1};

        CHECK(syscall(SYS_rt_sigaction, SIGSTKFLT, action, before, 8) == 0 && !before[0]);
        worker(40);
}

static void *work_in_thread(void *unused)
{
        worker(40);
        return unused;
}

static void *wait_for_ever(void *unused)
{
        pause();
        return unused;
}

/* The idle threads make the last one's buffer lie far into the shared memory. */
static void start_threads_after(void (*change)(void))
{
        pid_t child = fork();
        pthread_t thread;

        if (child == 0) {
                change();
                for (int i = 0; i < 10; i++)
                        CHECK(pthread_create(&thread, NULL, wait_for_ever, NULL) == 0);
                CHECK(pthread_create(&thread, NULL, work_in_thread, NULL) == 0);
                _exit(pthread_join(thread, NULL));
        }
        await_child(child);
}

static void change_user(void)
{
        CHECK(setgid(65534) == 0 && setuid(65534) == 0);
}

static void change_root(void)
{
        CHECK(chroot(".") == 0);
}

static void fill_table(void)
{
        CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 3}) == 0);
}

int main(int argc, char **argv)
{
        static const struct {
                const char *name;
                void (*worker)(double ms);
                void (*place)(void);
                int is_change;
        } places[] = {
#define PLACE(name, ...) {#name, in_##name, __VA_ARGS__}
                PLACE(timer, timer),
                PLACE(queue, queue),
                PLACE(aio, aio),
                PLACE(list, list),
                PLACE(handler, handler),
                PLACE(clone, small_clone),
                PLACE(fork_by_number, fork_by_number),
                {"exec_by_number", NULL, exec_by_number},
                PLACE(exec, plainly),
                PLACE(reset_by_number, reset_by_number),
                PLACE(other_user, change_user, 1),
                PLACE(other_root, change_root, 1),
                PLACE(full_table, fill_table, 1),
        };

        sem_init(&done, 0, 0);
        for (int i = 1; i < argc; i++) {
                size_t found = 0;

                while (strcmp(places[found].name, argv[i]) != 0)
                        CHECK(++found < sizeof(places) / sizeof(places[0]));
                worker = places[found].worker;
                if (places[found].is_change)
                        start_threads_after(places[found].place);
                else
                        places[found].place();
        }
        return 0;
}
