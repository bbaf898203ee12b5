/* Standing between the program and the world unnoticed: each signal reaches the program once, and
 * psrun stops when job control stops the program. */
#ifndef PSRUN_TARGET_RELAY_H
#define PSRUN_TARGET_RELAY_H

#include "psrun/target/signals.h"
#include "psrun/target/witness.h"

struct relay {
        int fd; /* for signals_next */
        pid_t program;
        struct witness witness;
        bool stop_requested; /* since the last SIGCONT */
};

/* Takes over all signals that can be sent to psrun. command is as witness_init takes it. */
bool relay_init(struct relay *relay, pid_t program, char *const *command, struct error *err);
void relay_deinit(struct relay *relay);

/* Passes on a signal that psrun got, unless the program got it too. */
void relay_pass_on(struct relay *relay, const struct signalfd_siginfo *info);
/* If job control has stopped the program, stops psrun until one of the two is continued. */
void relay_follow_stop(struct relay *relay);

#endif
