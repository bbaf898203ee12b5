/* Signals as something to read, and their names. */
#include "psrun/target/signals.h"

#include <strings.h>
#include <unistd.h>

#include "psprof/alloc.h"
#include "psprof/number.h"

static const struct {
        const char *name;
        int number;
} named_signals[] = {
        {"HUP", SIGHUP},   {"INT", SIGINT},   {"QUIT", SIGQUIT},   {"USR1", SIGUSR1},
        {"USR2", SIGUSR2}, {"ALRM", SIGALRM}, {"TERM", SIGTERM},   {"CONT", SIGCONT},
        {"TSTP", SIGTSTP}, {"URG", SIGURG},   {"WINCH", SIGWINCH}, {"XCPU", SIGXCPU},
        {"PWR", SIGPWR},   {"ABRT", SIGABRT}, {"KILL", SIGKILL},   {"STOP", SIGSTOP},
};

int signals_open(const sigset_t *signals, struct error *err)
{
        int fd = signalfd(-1, signals, SFD_NONBLOCK | SFD_CLOEXEC);

        if (fd < 0)
                error_errno(err, "cannot receive signals");
        else
                sigprocmask(SIG_BLOCK, signals, NULL);
        return fd;
}

bool signals_next(int fd, struct signalfd_siginfo *info)
{
        while (read(fd, info, sizeof(*info)) == sizeof(*info))
                if ((pid_t)info->ssi_pid != getpid())
                        return true;
        return false;
}

bool signals_parse(const char *name, int *signal_number, struct error *err)
{
        const char *bare = strncasecmp(name, "SIG", 3) == 0 ? name + 3 : name;
        uint64_t number;

        for (size_t i = 0; i < ARRAY_COUNT(named_signals); i++) {
                if (strcasecmp(bare, named_signals[i].name) == 0) {
                        *signal_number = named_signals[i].number;
                        return true;
                }
        }
        if (!number_parse_count(name, &number, err) || number < 1 || number > (uint64_t)SIGRTMAX)
                return error_set(err, "'%s' is not a signal; give a name such as USR1, or a number",
                                 name);
        *signal_number = (int)number;
        return true;
}
