/* The command's process: forked, held until measuring is ready, let go, and imitated at its end. */
#include "psrun/target/launch.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "psprof/text.h"
#include "psrun/target/status.h"

/* Each setting ends with a NUL, and an empty one ends the list. False if psrun has gone. */
static bool receive_settings(int channel)
{
        FILE *stream = fdopen(channel, "r");

        while (stream) {
                char *setting = NULL;
                size_t capacity = 0;

                if (getdelim(&setting, &capacity, '\0', stream) < 0)
                        break;
                if (!*setting)
                        return true;
                if (putenv(setting) != 0)
                        break;
        }
        return false;
}

static _Noreturn void become_program(int channel, const char *path, char *const *arguments)
{
        if (receive_settings(channel)) {
                /* Unlike execv, this gives a script without a #! line to the shell. */
                execvp(path, arguments);
                int code = errno;

                send(channel, &code, sizeof(code), MSG_NOSIGNAL);
        }
        _exit(STATUS_FAILED);
}

bool launch_hold(struct launch *launch, const char *path, char *const *arguments, struct error *err)
{
        int ends[2];

        *launch = (struct launch){.channel = -1};
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
                return error_errno(err, "cannot start %s", path);
        AUTO_CLOSE int childs_end = ends[1];
        /* With SIGCHLD ignored, the kernel would discard the exit status. */
        sighandler_t inherited = signal(SIGCHLD, SIG_DFL);
        pid_t pid = fork();

        launch->channel = ends[0];
        if (pid < 0)
                return error_errno(err, "cannot start %s", path);
        if (pid == 0) {
                close(launch->channel);
                signal(SIGCHLD, inherited);
                become_program(childs_end, path, arguments);
        }
        launch->pid = pid;
        return true;
}

void launch_release(struct launch *launch, const string_vec *settings)
{
        AUTO_VEC text_buffer message = {0};
        ssize_t sent = 0;

        vec_each(setting, settings)
                text_append(&message, *setting, strlen(*setting) + 1);
        text_append(&message, "", 1);
        /* This fails only if a signal has ended the child, which its status will show. */
        for (size_t done = 0; done < message.count && sent >= 0; done += (size_t)sent)
                sent = send(launch->channel, message.items + done, message.count - done,
                            MSG_NOSIGNAL);
        launch->released = true;
}

int launch_exec_error(const struct launch *launch)
{
        int code;

        return recv(launch->channel, &code, sizeof(code), MSG_DONTWAIT) == sizeof(code) ? code : 0;
}

void launch_deinit(struct launch *launch)
{
        if (launch->pid > 0 && !launch->released) {
                kill(launch->pid, SIGKILL);
                waitpid(launch->pid, NULL, 0);
        }
        release_descriptor(&launch->channel);
}

_Noreturn void launch_die_of(int signal_number)
{
        sigset_t only;

        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        /* A core pattern that is a pipe ignores the limit. */
        prctl(PR_SET_DUMPABLE, 0);
        signal(signal_number, SIG_DFL);
        sigemptyset(&only);
        sigaddset(&only, signal_number);
        sigprocmask(SIG_UNBLOCK, &only, NULL);
        raise(signal_number);
        /* The first process of a PID namespace cannot be killed from inside. */
        _exit(128 + signal_number);
}
