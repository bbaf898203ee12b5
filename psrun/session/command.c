/* Measuring a command that psrun launches. */
#include "psrun/session/command.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "psrun/session/announce.h"
#include "psrun/session/overview.h"
#include "psrun/target/descriptors.h"
#include "psrun/target/launch.h"
#include "psrun/target/pauses.h"
#include "psrun/target/relay.h"
#include "psrun/target/status.h"

struct command {
        struct launch launch;
        struct relay relay;
        struct pauses pauses;
        struct session session;
        /* For when memory runs out: */
        pid_t psrun_pid;
        void *reserve;
        struct termination ending; /* once the program has been reaped */
};

/* Room to word a message and pass on signals, once nothing else can be had. */
#define RESERVE_BYTES (256 << 10)
/* Passing one on can take 50 ms, and a stream of them must not keep psrun from the samples. */
#define SIGNALS_AT_ONCE 4

static struct command *running_command;

static void command_deinit(struct command *command)
{
        alloc_failure_handler = NULL;
        free(command->reserve);
        relay_deinit(&command->relay);
        launch_deinit(&command->launch);
        session_deinit(&command->session);
}

static struct termination fail(int status, const struct error *err)
{
        say("%s", err->message);
        return (struct termination){.status = status};
}

static struct termination fail_to_exec(const char *name, int code)
{
        struct error err;

        errno = code;
        error_errno(&err, "cannot run %s", name);
        /* The file itself was there when psrun looked. */
        if (code == ENOENT)
                error_advise(&err, "its interpreter or loader is missing");
        return fail(status_of_exec_error(code), &err);
}

/* Leaves the child to be reaped, so that its pid cannot be given to another meanwhile. */
static bool has_ended(pid_t child)
{
        siginfo_t info = {0};

        return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

/* After these, SIGKILL tends to follow. */
static bool is_warning(int signal_number)
{
        return signal_number == SIGTERM || signal_number == SIGXCPU || signal_number == SIGHUP;
}

/* False once the program has ended. */
static bool handle_signals(struct command *command)
{
        struct signalfd_siginfo info;

        for (int count = 0; (count < SIGNALS_AT_ONCE || has_ended(command->launch.pid)) &&
                            signals_next(command->relay.fd, &info);
             count++) {
                int number = (int)info.ssi_signo;

                if (is_warning(number) ||
                    sigismember(&command->session.options->write_signals, number) == 1)
                        session_request_checkpoint(&command->session);
                relay_pass_on(&command->relay, &info);
        }
        relay_follow_stop(&command->relay);
        return !has_ended(command->launch.pid);
}

static void set_paused(void *session, bool paused)
{
        session_set_paused(session, paused);
}

/* False if the program ended first. */
static bool measure(struct command *command)
{
        do {
                if (!session_wait(&command->session, command->pauses.fd))
                        continue;
                pauses_serve(&command->pauses, set_paused, &command->session);
                if (!handle_signals(command))
                        return false;
        } while (session_advance(&command->session));
        return true;
}

static void let_run_on(struct command *command)
{
        while (handle_signals(command))
                poll(&(struct pollfd){command->relay.fd, POLLIN}, 1, -1);
}

static struct session_outcome reap(struct launch *launch)
{
        struct session_outcome outcome = {0};
        int status = 0;

        wait4(launch->pid, &status, 0, &outcome.usage);
        launch->pid = 0;
        outcome.ending = WIFSIGNALED(status) ? ENDING_SIGNALED : ENDING_EXITED;
        outcome.status = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
        return outcome;
}

static struct termination ending_of(const struct session_outcome *outcome)
{
        return outcome->ending == ENDING_SIGNALED
                       ? (struct termination){.signal_number = outcome->status}
                       : (struct termination){.status = outcome->status};
}

/* The profile may be half changed, so nothing more is written. The program must neither be left
 * unwatched nor seem to have failed. */
static void outlast_program(void)
{
        struct command *command = running_command;

        /* A copy of psrun that writes a checkpoint just fails, and so does a helper thread. */
        if (getpid() != command->psrun_pid)
                return;
        if (syscall(SYS_gettid) != command->psrun_pid)
                syscall(SYS_exit, 0);
        alloc_failure_handler = NULL;
        free(command->reserve);
        sources_deinit(&command->session.plan.sources);
        pauses_deinit(&command->pauses);

        const char *checkpoint = publish_last_document(&command->session.publisher);

        say("out of memory, so measuring has stopped; %s%s; raise ulimit -v, or lower --rate",
            checkpoint ? "the last checkpoint is in " : "no checkpoint was written",
            checkpoint ? checkpoint : "");
        if (command->launch.pid) {
                let_run_on(command);
                struct session_outcome outcome = reap(&command->launch);

                command->ending = ending_of(&outcome);
        }
        relay_deinit(&command->relay);
        if (command->ending.signal_number)
                launch_die_of(command->ending.signal_number);
        _exit(command->ending.status);
}

static bool finish(struct session *session, const struct session_outcome *outcome)
{
        struct error err = {0};

        if (!session_finish(session, outcome, &err)) {
                if (err.code == ENOMEM)
                        outlast_program();
                say("%s", err.message);
                return false;
        }
        announce_end(session);
        overview_print(session);
        return true;
}

static struct termination supervise(struct command *command)
{
        struct session *session = &command->session;
        bool runs_on = measure(command);
        int exec_error = launch_exec_error(&command->launch);
        bool written = false;

        pauses_deinit(&command->pauses);
        if (exec_error) {
                reap(&command->launch);
                return fail_to_exec(session->executable->path, exec_error);
        }
        session_stop(session);
        if (runs_on) {
                written = finish(session, &(struct session_outcome){.ending = ENDING_DETACHED});
                let_run_on(command);
        }
        struct session_outcome outcome = reap(&command->launch);

        command->ending = ending_of(&outcome);
        if (!runs_on)
                written = finish(session, &outcome);
        return written ? command->ending : (struct termination){.status = STATUS_FAILED};
}

/* An early Ctrl-C ends the held child, and that is then why no source could start. */
static struct termination fail_to_start(struct launch *launch, const struct error *err)
{
        struct session_outcome outcome = {0};

        if (has_ended(launch->pid))
                outcome = reap(launch);
        return outcome.ending == ENDING_SIGNALED
                       ? (struct termination){.signal_number = outcome.status}
                       : fail(STATUS_FAILED, err);
}

static struct termination run_measured(const struct options *options,
                                       const struct executable *executable)
{
        GUARD(command_deinit) struct command command = {.relay = {.fd = -1, .witness.channel = -1}};
        struct session *session = &command.session;
        const struct session_subject subject = {TARGET_COMMAND, executable, executable->full_path,
                                                options->command};
        AUTO_VEC string_vec environment = {0};
        struct error err = {0};

        if (!launch_hold(&command.launch, executable->path, options->command, &err))
                return fail(STATUS_FAILED, &err);
        descriptors_drop_inherited(command.launch.channel);
        if (!relay_init(&command.relay, command.launch.pid, options->command, &err) ||
            !session_init(session, options, &subject, &err) ||
            !session_start(session, command.launch.pid, &err))
                return fail_to_start(&command.launch, &err);
        pauses_init(&command.pauses, command.relay.fd);
        announce_start(session);
        command.psrun_pid = getpid();
        command.reserve = alloc_zeroed(1, RESERVE_BYTES);
        vec_each(source, &session->plan.sources.list)
                vec_each(setting, &(*source)->environment)
                        *vec_push(&environment) = *setting;
        launch_release(&command.launch, &environment);
        running_command = &command;
        alloc_failure_handler = outlast_program;
        return supervise(&command);
}

static bool is_measured(const struct options *options)
{
        const rank_set *ranks = &options->ranks.set;
        struct job job;

        if (options->off || !options->ranks.text)
                return !options->off;
        job_identify(&job);
        if (ranks_hold(ranks, job.rank < 0 ? 0 : job.rank))
                return true;
        if (job.rank < 0)
                say("nothing is measured: no launcher has given this process a rank, so it is rank "
                    "0; add 0 to --ranks");
        else if (job.rank == 0 && job.rank_count && ranks->items[0].first >= job.rank_count)
                say("nothing is measured: --ranks names none of this job's ranks, 0 to %d",
                    job.rank_count - 1);
        return false;
}

struct termination command_run(const struct options *options)
{
        GUARD(executable_deinit) struct executable executable = {0};
        struct error err = {0};

        if (!executable_find(&executable, options->command[0], &err))
                return fail(status_of_exec_error(err.code), &err);
        if (is_measured(options))
                return run_measured(options, &executable);
        execvp(executable.path, options->command);
        return fail_to_exec(executable.path, errno);
}
