/* The witness of signals: both its own process and psrun's questions to it. */
#include "psrun/target/witness.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "psprof/alloc.h"
#include "psprof/number.h"
#include "psrun/proc/tasks.h"
#include "psrun/target/descriptors.h"

#define WITNESS_NAME "witness"
#define PATIENCE_MS 50
#define GUARD_INTERVAL_MS 200
#define ANSWER_TIMEOUT_MS 5000

struct witness_request {
        int signal_number; /* 0 asks nothing */
        int patience_ms;
        int guarding;
};

/* Whoever picks processes by name, as pkill does, must pick the witness when they pick the
 * program, and not when they pick psrun alone. So only the command stays in its command line. */
static void take_own_name(char *const *command)
{
        char *start = program_invocation_name;
        size_t size = (size_t)(command[0] - start);

        prctl(PR_SET_NAME, WITNESS_NAME);
        memset(start, 0, size);
        snprintf(start, size, "%s", WITNESS_NAME);
}

static bool take_signal(const struct witness_request *request)
{
        struct timespec patience = {.tv_nsec = request->patience_ms * (long)NS_PER_MS};
        sigset_t only;
        int taken;

        sigemptyset(&only);
        sigaddset(&only, request->signal_number);
        do
                taken = sigtimedwait(&only, NULL, &patience);
        while (taken < 0 && errno == EINTR);
        return taken > 0;
}

static _Noreturn void serve(int channel, pid_t psrun, pid_t program)
{
        struct pollfd questions = {.fd = channel, .events = POLLIN};
        struct witness_request request = {0};

        for (;;) {
                if (poll(&questions, 1, request.guarding ? GUARD_INTERVAL_MS : -1) <= 0) {
                        if (request.guarding && !task_is_stopped(program))
                                kill(psrun, SIGCONT);
                        continue;
                }
                if (recv(channel, &request, sizeof(request), 0) != sizeof(request))
                        _exit(0);
                if (request.signal_number) {
                        bool seen = take_signal(&request);

                        send(channel, &seen, sizeof(seen), MSG_NOSIGNAL);
                }
        }
}

void witness_init(struct witness *witness, pid_t program, char *const *command)
{
        pid_t psrun = getpid();
        int ends[2];

        *witness = (struct witness){.channel = -1};
        if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
                return;
        pid_t pid = fork();

        if (pid == 0) {
                close(ends[0]);
                close(STDERR_FILENO);
                descriptors_drop_inherited(ends[1]);
                take_own_name(command);
                serve(ends[1], psrun, program);
        }
        close(ends[1]);
        *witness = (struct witness){.pid = pid > 0 ? pid : 0, .channel = ends[0]};
}

void witness_deinit(struct witness *witness)
{
        if (witness->pid) {
                kill(witness->pid, SIGKILL);
                waitpid(witness->pid, NULL, 0);
                witness->pid = 0;
        }
        release_descriptor(&witness->channel);
}

static bool ask(struct witness *witness, struct witness_request request)
{
        struct pollfd answer = {.fd = witness->channel, .events = POLLIN};
        bool seen;

        if (send(witness->channel, &request, sizeof(request), MSG_NOSIGNAL) > 0 &&
            poll(&answer, 1, ANSWER_TIMEOUT_MS) > 0 &&
            recv(witness->channel, &seen, sizeof(seen), 0) > 0)
                return seen;
        witness_deinit(witness);
        return false;
}

bool witness_saw(struct witness *witness, int signal_number, bool patient)
{
        if (!witness->pid)
                return false;
        /* The whole group was stopped, and only psrun was continued. */
        if (task_is_stopped(witness->pid)) {
                kill(witness->pid, SIGCONT);
                ask(witness, (struct witness_request){.signal_number = SIGCONT});
        }
        return ask(witness, (struct witness_request){.signal_number = signal_number,
                                                     .patience_ms = patient ? PATIENCE_MS : 0});
}

void witness_stand_guard(struct witness *witness, bool guarding)
{
        struct witness_request request = {.guarding = guarding};

        send(witness->channel, &request, sizeof(request), MSG_NOSIGNAL);
}
