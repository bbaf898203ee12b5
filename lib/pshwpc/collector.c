/* The library's line to its collector. */
#include "lib/pshwpc/collector.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/pshwpc/failure.h"

#define PSRUN_FROM_LIBRARY "../bin/psrun"

/* The C library's other name for clone, which ThreadSanitizer would take for a fork. */
__typeof__(clone) __clone;

static char psrun_path[PATH_MAX + sizeof(PSRUN_FROM_LIBRARY)];

/* At once, since the loader's name for the library may be relative to the current folder. */
__attribute__((constructor)) static void find_psrun(void)
{
        Dl_info library;

        if (dladdr(psrun_path, &library) && realpath(library.dli_fname, psrun_path))
                memcpy(strrchr(psrun_path, '/') + 1, PSRUN_FROM_LIBRARY,
                       sizeof(PSRUN_FROM_LIBRARY));
}

struct collector_launch {
        posix_spawn_file_actions_t actions;
        posix_spawnattr_t attributes;
        char **arguments;
        char **variables;
        int error;
};

static int spawn_psrun(void *opaque)
{
        struct collector_launch *launch = opaque;

        launch->error = posix_spawn(NULL, psrun_path, &launch->actions, &launch->attributes,
                                    launch->arguments, launch->variables);
        return 0;
}

/* A go-between starts psrun and ends at once. It sends no SIGCHLD, wait doesn't see it, and it
 * borrows the program's memory instead of copying it. */
static void spawn_orphan(struct collector_launch *launch)
{
        static _Alignas(64) char stack[64 << 10];
        sigset_t all;
        sigset_t before;

        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before);
        pid_t go_between =
                __clone(spawn_psrun, stack + sizeof(stack), CLONE_VM | CLONE_VFORK, launch);

        if (go_between < 0)
                launch->error = errno;
        else
                waitpid(go_between, NULL, __WCLONE);
        pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* What the user preloads is meant for the program. The caller frees the array. */
static char **variables_without_preload(void)
{
        size_t count = 0;

        while (environ && environ[count])
                count++;
        char **variables = calloc(count + 1, sizeof(*variables));

        for (size_t i = 0, kept = 0; variables && i < count; i++)
                if (strncmp(environ[i], "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0)
                        variables[kept++] = environ[i];
        return variables;
}

/* psrun gets a session of its own, so that signals to the job don't end it before the program. */
static int spawn_with_socket(int socket)
{
        char pid[16];
        struct collector_launch launch = {
                .arguments = (char *[]){psrun_path, COLLECTOR_FLAG, PSPROF_VERSION, pid, NULL},
                .variables = variables_without_preload(),
                .error = ENOMEM,
        };
        sigset_t signals;

        snprintf(pid, sizeof(pid), "%d", (int)getpid());
        posix_spawnattr_init(&launch.attributes);
        posix_spawnattr_setflags(&launch.attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK |
                                                             POSIX_SPAWN_SETSIGDEF);
        sigemptyset(&signals);
        posix_spawnattr_setsigmask(&launch.attributes, &signals);
        sigfillset(&signals);
        posix_spawnattr_setsigdefault(&launch.attributes, &signals);
        posix_spawn_file_actions_init(&launch.actions);
        if (launch.variables && !posix_spawn_file_actions_adddup2(&launch.actions, socket, 0) &&
            !posix_spawn_file_actions_addopen(&launch.actions, 1, "/dev/null", O_WRONLY, 0) &&
            !posix_spawn_file_actions_adddup2(&launch.actions, 1, 2))
                spawn_orphan(&launch);
        posix_spawn_file_actions_destroy(&launch.actions);
        posix_spawnattr_destroy(&launch.attributes);
        free(launch.variables);
        return launch.error;
}

int collector_launch(struct descriptor *socket)
{
        int ends[2];

        if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
                return fail(PS_ERROR_SYSTEM, "cannot make a socket: %m");
        int error = spawn_with_socket(ends[1]);

        close(ends[1]);
        if (error) {
                close(ends[0]);
                return fail(
                        PS_ERROR_SYSTEM,
                        "cannot run %s: %s; keep libpshwpc in the tree that it was installed in",
                        psrun_path, strerror(error));
        }
        *socket = descriptor_adopt(ends[0]);
        return PS_SUCCESS;
}

static void take_switches(struct msghdr *packet, struct switches *switches)
{
        const struct cmsghdr *header = CMSG_FIRSTHDR(packet);

        if (!header || header->cmsg_type != SCM_RIGHTS)
                return;
        switches->count = (header->cmsg_len - CMSG_LEN(0)) / sizeof(int);
        for (size_t i = 0; i < switches->count; i++) {
                int fd;

                memcpy(&fd, CMSG_DATA(header) + i * sizeof(fd), sizeof(fd));
                switches->events[i] = descriptor_adopt(fd);
        }
}

int collector_ask(int socket, const struct region_request *request,
                  const struct region_reply **reply, struct switches *switches)
{
        static struct region_reply answer;
        static union region_switches passed;
        struct msghdr packet = {.msg_iov = &(struct iovec){&answer, sizeof(answer)},
                                .msg_iovlen = 1,
                                .msg_control = switches ? &passed : NULL,
                                .msg_controllen = switches ? sizeof(passed) : 0};

        if (TEMP_FAILURE_RETRY(send(socket, request, sizeof(*request), MSG_NOSIGNAL)) < 0 ||
            TEMP_FAILURE_RETRY(recvmsg(socket, &packet, MSG_CMSG_CLOEXEC)) <= 0)
                return fail(PS_ERROR_SYSTEM,
                            "the collector, %s, has ended or the program has closed its socket",
                            psrun_path);
        if (switches)
                take_switches(&packet, switches);
        if (packet.msg_flags & MSG_CTRUNC)
                return fail(PS_ERROR_SYSTEM,
                            "no descriptor is free for the events; raise ulimit -n");
        *reply = &answer;
        return answer.code ? fail(answer.code, "%s", answer.text) : PS_SUCCESS;
}
