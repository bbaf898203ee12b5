/* Following the program into the programs that it starts. These functions run between vfork and
 * exec too, so they neither allocate nor change the agent's state there. */
#include "psrun/agent/exec.h"

#include <alloca.h>
#include <errno.h>
#include <paths.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>

#include "psrun/agent/agent.h"
#include "psrun/agent/environment.h"
#include "psrun/agent/next.h"
#include "psrun/agent/signals.h"
#include "psrun/agent/thread.h"

/* Eight times what the agent takes before it can look at the limit. */
#define ADDRESS_SPACE_BYTES_MIN (16 << 20)

/* A macro, because the copy lives on the caller's stack. */
#define VARIABLES_FOR(path, variables)                                                             \
        (should_follow(path, variables)                                                            \
                 ? environment_with_agent(variables, alloca(environment_bytes(variables)))         \
                 : (variables))

static void name_skipped(const char *path, enum preload_verdict verdict)
{
        struct skipped_program program = {verdict};
        size_t length = strlen(path);
        size_t excess = length < sizeof(program.path) ? 0 : length - sizeof(program.path) + 1;

        memcpy(program.path, path + excess, length - excess);
        uint64_t claim = channel_checksum(&program, sizeof(program));

        for (size_t i = 0; i < CHANNEL_SKIPS_MAX; i++) {
                struct channel_skip *skip = &agent.channel->skips[i];
                uint64_t found = 0;

                if (atomic_compare_exchange_strong(&skip->claim, &found, claim))
                        skip->program = program;
                if (found == 0 || found == claim)
                        return;
        }
        channel_count_add(&agent.channel->skips_without_room, 1);
}

static enum preload_verdict check_preload(const char *path, char *const *variables)
{
        const char *libraries = environment_find(variables, "LD_PRELOAD");

        if (agent.confined_child && agent.confined_child == getpid())
                return PRELOAD_CONFINED;
        if (preload_address_space_limit() < ADDRESS_SPACE_BYTES_MIN && access(path, X_OK) == 0)
                return PRELOAD_NO_ADDRESS_SPACE;
        enum preload_verdict verdict = preload_check(path, agent.settings.loader);

        /* The agent copes with the last two once it runs. */
        if ((verdict == PRELOAD_USES_PAPI && !agent.settings.uses_hardware) ||
            (verdict == PRELOAD_LOCKS_MEMORY && !agent.settings.counters.count) ||
            verdict == PRELOAD_MAY_DEBUG || verdict == PRELOAD_MAY_CONFINE)
                verdict = PRELOAD_FINE;
        if (verdict != PRELOAD_FINE && verdict != PRELOAD_OTHER_LOADER)
                return verdict;
        if (!agent_can_reach_psrun() || access(agent.library, R_OK) != 0)
                return PRELOAD_OUT_OF_REACH;
        return libraries && preload_has_sanitizer(libraries) ? PRELOAD_SANITIZED : verdict;
}

static bool should_follow(const char *path, char *const *variables)
{
        /* A psrun within this run has its own agent, and ldd would list ours. */
        if (!agent.channel || agent.is_retired || agent_is_orphaned() || !path ||
            environment_find(variables, CHANNEL_VARIABLE) ||
            environment_find(variables, "LD_TRACE_LOADED_OBJECTS"))
                return false;
        int saved_errno = errno;
        enum preload_verdict verdict = check_preload(path, variables);

        if (verdict == PRELOAD_FINE)
                agent_expect_process();
        else if (verdict != PRELOAD_NOT_RUNNABLE)
                name_skipped(path, verdict);
        errno = saved_errno;
        return verdict == PRELOAD_FINE;
}

/* The file that execvp will run, or NULL. */
static const char *search_path(const char *name, char path[PATH_MAX])
{
        const char *folder = environment_find(environ, "PATH");
        size_t name_length = strlen(name);

        if (!agent.channel || agent.is_retired || strchr(name, '/'))
                return name;
        for (folder = folder ? folder : "/bin:/usr/bin";; folder++) {
                size_t length = strcspn(folder, ":");
                struct stat file;

                if (length + name_length + 2 <= PATH_MAX) {
                        stpcpy(stpcpy(mempcpy(path, folder, length), length ? "/" : ""), name);
                        if (stat(path, &file) == 0 && S_ISREG(file.st_mode) && !access(path, X_OK))
                                return path;
                }
                folder += length;
                if (!*folder)
                        return NULL;
        }
}

/* The path of name within the folder fd, or with an empty name that of fd itself; or NULL. */
static const char *path_at(int fd, const char *name, char path[PATH_MAX])
{
        if (!name || name[0] == '/' || fd == AT_FDCWD)
                return name;
        int length = snprintf(path, PATH_MAX, "/proc/self/fd/%d%s%s", fd, name[0] ? "/" : "", name);

        return length < PATH_MAX ? path : NULL;
}

/* A signal that outlived exec would find no handler, and kill the new program. */
static bool before_exec(void)
{
        if (!agent_is_active())
                return false;
        thread_report_status();
        thread_pause();
        signals_hand_over();
        return true;
}

/* is_followed is whether the program was given the agent. */
static int after_start(bool is_followed, int failure)
{
        if (is_followed && failure)
                agent.channel->expected_processes--;
        return failure;
}

static int after_failed_exec(bool is_followed, bool paused, int result)
{
        int saved_errno = errno;

        if (paused) {
                signals_after_failed_exec();
                thread_resume();
        }
        errno = saved_errno;
        return after_start(is_followed, result);
}

EXPORTED int execve(const char *path, char *const arguments[], char *const variables[])
{
        char *const *given = VARIABLES_FOR(path, variables);
        bool paused = before_exec();

        return after_failed_exec(given != variables, paused,
                                 next()->execve(path, arguments, given));
}

EXPORTED int execvpe(const char *name, char *const arguments[], char *const variables[])
{
        char path[PATH_MAX];
        char *const *given = VARIABLES_FOR(search_path(name, path), variables);
        bool paused = before_exec();

        return after_failed_exec(given != variables, paused,
                                 next()->execvpe(name, arguments, given));
}

EXPORTED int fexecve(int fd, char *const arguments[], char *const variables[])
{
        char path[PATH_MAX];
        char *const *given = VARIABLES_FOR(path_at(fd, "", path), variables);
        bool paused = before_exec();

        return after_failed_exec(given != variables, paused, next()->fexecve(fd, arguments, given));
}

int exec_by_number(const char *path, char *const arguments[], char *const variables[])
{
        char *const *given = VARIABLES_FOR(path, variables);
        bool paused = before_exec();

        return after_failed_exec(given != variables, paused,
                                 (int)kernel_call(SYS_execve, path, arguments, given));
}

int exec_at(int fd, const char *name, char *const arguments[], char *const variables[], int flags)
{
        char path[PATH_MAX];
        char *const *given = VARIABLES_FOR(path_at(fd, name, path), variables);
        bool paused = before_exec();

        return after_failed_exec(given != variables, paused,
                                 (int)kernel_call(SYS_execveat, fd, name, arguments, given, flags));
}

#if __GLIBC_PREREQ(2, 34)
EXPORTED int execveat(int fd, const char *name, char *const arguments[], char *const variables[],
                      int flags)
{
        return exec_at(fd, name, arguments, variables, flags);
}
#endif

EXPORTED int execv(const char *path, char *const arguments[])
{
        return execve(path, arguments, environ);
}

EXPORTED int execvp(const char *name, char *const arguments[])
{
        return execvpe(name, arguments, environ);
}

static int exec_listed(__typeof__(execve) *exec, const char *name, const char *first, va_list rest,
                       bool variables_follow)
{
        size_t count = 0;
        va_list counted;

        va_copy(counted, rest);
        for (const char *each = first; each; each = va_arg(counted, const char *))
                count++;
        va_end(counted);
        char **arguments = alloca((count + 1) * sizeof(*arguments));

        arguments[0] = (char *)first;
        for (size_t i = 1; i <= count; i++)
                arguments[i] = va_arg(rest, char *);
        return exec(name, arguments, variables_follow ? va_arg(rest, char **) : environ);
}

#define DEFINE_LISTED_EXEC(function, exec, variables_follow)                                       \
        EXPORTED int function(const char *name, const char *first, ...)                            \
        {                                                                                          \
                va_list rest;                                                                      \
                                                                                                   \
                va_start(rest, first);                                                             \
                int result = exec_listed(exec, name, first, rest, variables_follow);               \
                va_end(rest);                                                                      \
                return result;                                                                     \
        }

DEFINE_LISTED_EXEC(execl, execve, false)
DEFINE_LISTED_EXEC(execle, execve, true)
DEFINE_LISTED_EXEC(execlp, execvpe, false)

/* A file action may change the folder, and then there was no telling what the path names. */
static int after_spawn(bool is_followed, const char *path, int failure)
{
        int saved_errno = errno;

        if (!is_followed && !failure && path && path[0] != '/' && agent_is_active() &&
            access(path, F_OK) != 0)
                name_skipped(path, PRELOAD_OTHER_FOLDER);
        errno = saved_errno;
        return after_start(is_followed, failure);
}

EXPORTED int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                         const posix_spawnattr_t *attributes, char *const arguments[],
                         char *const variables[])
{
        char *const *given = VARIABLES_FOR(path, variables);

        return after_spawn(given != variables, path,
                           next()->posix_spawn(pid, path, actions, attributes, arguments, given));
}

EXPORTED int posix_spawnp(pid_t *pid, const char *name, const posix_spawn_file_actions_t *actions,
                          const posix_spawnattr_t *attributes, char *const arguments[],
                          char *const variables[])
{
        char path[PATH_MAX];
        const char *found = search_path(name, path);
        char *const *given = VARIABLES_FOR(found, variables);

        return after_spawn(given != variables, found,
                           next()->posix_spawnp(pid, name, actions, attributes, arguments, given));
}

/* The C library starts these shells by itself, with environ, which other threads may be reading.
 * So the shell is told to set the variables and to exec another. */
static char *wrap_command(const char *command)
{
        return command && should_follow(_PATH_BSHELL, environ) ? environment_wrap_command(command)
                                                               : NULL;
}

EXPORTED int system(const char *command)
{
        char *wrapped = wrap_command(command);
        int status = next()->system(wrapped ? wrapped : command);

        free(wrapped);
        return status;
}

EXPORTED FILE *popen(const char *command, const char *mode)
{
        char *wrapped = wrap_command(command);
        FILE *stream = next()->popen(wrapped ? wrapped : command, mode);

        free(wrapped);
        return stream;
}
