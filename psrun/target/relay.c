/* Passing signals on to the program, and following it in job control. */
#include "psrun/target/relay.h"

#include <sys/wait.h>
#include <unistd.h>

#include "psprof/alloc.h"
#include "psrun/proc/tasks.h"

bool relay_init(struct relay *relay, pid_t program, char *const *command, struct error *err)
{
        static const int own_faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
        sigset_t signals;

        sigfillset(&signals);
        for (size_t i = 0; i < ARRAY_COUNT(own_faults); i++)
                sigdelset(&signals, own_faults[i]);
        *relay = (struct relay){
                .fd = signals_open(&signals, err), .program = program, .witness.channel = -1};
        if (relay->fd < 0)
                return false;
        witness_init(&relay->witness, program, command);
        return true;
}

void relay_deinit(struct relay *relay)
{
        witness_deinit(&relay->witness);
        release_descriptor(&relay->fd);
}

static bool is_stop_request(int signal_number)
{
        return signal_number == SIGTSTP || signal_number == SIGTTIN || signal_number == SIGTTOU;
}

static sigset_t set_of(int signal_number)
{
        sigset_t only;

        sigemptyset(&only);
        sigaddset(&only, signal_number);
        return only;
}

/* Two signals in quick succession may have become one at the witness and stayed two here. The
 * second would then pass for one that was sent to psrun alone. */
static void drop_repeats(struct relay *relay, int signal_number)
{
        sigset_t only = set_of(signal_number);

        while (signal_number < SIGRTMIN && sigtimedwait(&only, NULL, &(struct timespec){0}) > 0)
                witness_saw(&relay->witness, signal_number, false);
}

static bool reached_the_group(struct relay *relay, const struct signalfd_siginfo *info)
{
        int number = (int)info->ssi_signo;

        if (witness_saw(&relay->witness, number, true)) {
                drop_repeats(relay, number);
                return true;
        }
        /* Without a witness, the terminal's signals at least are known to go to the group. */
        return !relay->witness.pid && info->ssi_code == SI_KERNEL;
}

/* Whether the program has had a signal that reached psrun's group. */
static bool program_got(const struct relay *relay, int signal_number)
{
        return getpgid(relay->program) == getpgrp() &&
               !(signal_number == SIGCONT && task_is_stopped(relay->program));
}

static bool concerns_only_psrun(const struct relay *relay, const struct signalfd_siginfo *info)
{
        if (info->ssi_signo == SIGCHLD)
                return true;
        if (info->ssi_code == SI_KERNEL)
                return info->ssi_signo == SIGXCPU;
        return relay->witness.pid && (pid_t)info->ssi_pid == relay->witness.pid;
}

void relay_pass_on(struct relay *relay, const struct signalfd_siginfo *info)
{
        int number = (int)info->ssi_signo;

        if (is_stop_request(number) || number == SIGCONT)
                relay->stop_requested = number != SIGCONT;
        if (concerns_only_psrun(relay, info))
                return;
        bool from_program = (pid_t)info->ssi_pid == relay->program;

        if (reached_the_group(relay, info) && (from_program || program_got(relay, number)))
                return;
        /* What the program sends to its parent is meant for psrun's. */
        pid_t receiver = from_program ? getppid() : relay->program;

        if (receiver <= 1)
                return;
        if (info->ssi_code == SI_QUEUE)
                sigqueue(receiver, number, (union sigval){.sival_ptr = (void *)info->ssi_ptr});
        else
                kill(receiver, number);
}

void relay_follow_stop(struct relay *relay)
{
        siginfo_t stop = {0};

        if (waitid(P_PID, (id_t)relay->program, &stop, WSTOPPED | WNOHANG) != 0 || !stop.si_pid)
                return;
        /* A bare SIGSTOP is a debugger's or a scheduler's, and no shell is waiting for it. */
        if (stop.si_status == SIGSTOP && !relay->stop_requested)
                return;
        int number = is_stop_request(stop.si_status) ? stop.si_status : SIGTSTP;
        sigset_t only = set_of(number);

        witness_stand_guard(&relay->witness, true);
        signal(number, SIG_DFL);
        raise(number);
        sigprocmask(SIG_UNBLOCK, &only, NULL);
        sigprocmask(SIG_BLOCK, &only, NULL);
        witness_stand_guard(&relay->witness, false);
}
