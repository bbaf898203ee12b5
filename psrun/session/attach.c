/* Measuring what is already running: some processes, or the whole machine. */
#include "psrun/session/attach.h"

#include <stdlib.h>
#include <unistd.h>

#include "psprof/progress.h"
#include "psrun/session/announce.h"
#include "psrun/session/overview.h"
#include "psrun/target/signals.h"

static int open_signals(const struct options *options, struct error *err)
{
        sigset_t signals = options->write_signals;
        struct sigaction hangup;

        sigaddset(&signals, SIGINT);
        sigaddset(&signals, SIGTERM);
        /* Under nohup it is ignored, and stays so. */
        if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
                sigaddset(&signals, SIGHUP);
        signal(SIGPIPE, SIG_IGN);
        signal(SIGXFSZ, SIG_IGN);
        signal(SIGCHLD, SIG_DFL);
        return signals_open(&signals, err);
}

/* False if one of them asks psrun to end. */
static bool handle_signals(struct session *session, int fd)
{
        struct signalfd_siginfo info;

        while (signals_next(fd, &info)) {
                if (info.ssi_signo == SIGINT || info.ssi_signo == SIGTERM ||
                    sigismember(&session->options->write_signals, (int)info.ssi_signo) != 1)
                        return false;
                session_request_checkpoint(session);
        }
        return true;
}

static void measure(struct session *session, int signal_fd)
{
        do {
                announce_progress(session);
                if (session_wait(session, signal_fd) && !handle_signals(session, signal_fd))
                        break;
        } while (session_advance(session));
        progress_clear();
}

/* Leaves words empty, or ended by NULL. Several targets have no one command line. */
static void read_command_line(const struct options *options, text_buffer *text, string_vec *words)
{
        if (options->pids.count == 1 && !options->names.words.count)
                proc_read_arguments(options->pids.items[0], text, words);
        if (words->count)
                vec_push(words);
}

bool attach_run(const struct options *options, char *const *arguments, struct error *err)
{
        int32_t pid = options->pids.count ? options->pids.items[0] : getpid();
        AUTO_FREE char *executable = options->pids.count ? proc_executable(pid) : NULL;
        AUTO_VEC text_buffer command_line = {0};
        AUTO_VEC string_vec words = {0};
        GUARD(session_deinit) struct session session = {0};
        AUTO_CLOSE int signal_fd = open_signals(options, err);
        struct session_subject subject = {
                .kind = options->all ? TARGET_MACHINE : TARGET_PROCESSES,
                .path = executable,
                .arguments = arguments,
        };

        read_command_line(options, &command_line, &words);
        if (words.count)
                subject.arguments = (char *const *)words.items;
        if (signal_fd < 0 || !session_init(&session, options, &subject, err) ||
            !session_start(&session, pid, err))
                return false;
        measure(&session, signal_fd);
        session_stop(&session);
        if (!session_finish(&session, &(struct session_outcome){.ending = ENDING_DETACHED}, err))
                return false;
        announce_end(&session);
        overview_print(&session);
        return true;
}
