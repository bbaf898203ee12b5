/* Spawning psprocess. */
#include "psrun/output/reporter.h"

#include <errno.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "psprof/file.h"

#define REPORTER "bin/psprocess"

bool reporter_check(const char *flag, struct error *err)
{
        AUTO_FREE char *reporter = file_installed_path(REPORTER);

        return access(reporter, X_OK) == 0 || error_errno(err, "%s needs %s", flag, reporter);
}

bool reporter_run(const string_vec *arguments, int input_fd, int output_fd, struct error *err)
{
        AUTO_FREE char *reporter = file_installed_path(REPORTER);
        AUTO_VEC string_vec words = {0};
        posix_spawn_file_actions_t actions;
        posix_spawnattr_t attributes;
        pid_t pid;
        int status;

        *vec_push(&words) = reporter;
        vec_each(argument, arguments)
                *vec_push(&words) = *argument;
        *vec_push(&words) = NULL;
        posix_spawn_file_actions_init(&actions);
        if (input_fd >= 0)
                posix_spawn_file_actions_adddup2(&actions, input_fd, STDIN_FILENO);
        posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
        /* psrun has all signals blocked. A document must be finished, but a report may be ended. */
        posix_spawnattr_init(&attributes);
        posix_spawnattr_setsigmask(&attributes, &(sigset_t){0});
        posix_spawnattr_setflags(&attributes, input_fd < 0 ? POSIX_SPAWN_SETSIGMASK : 0);
        int code = posix_spawn(&pid, reporter, &actions, &attributes, (char *const *)words.items,
                               environ);

        posix_spawn_file_actions_destroy(&actions);
        posix_spawnattr_destroy(&attributes);
        errno = code;
        if (code != 0 || waitpid(pid, &status, 0) < 0)
                return error_errno(err, "cannot run %s", reporter);
        return status == 0 || error_set(err, "psprocess failed");
}
