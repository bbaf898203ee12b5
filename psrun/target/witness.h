/* The witness: an idle process beside the program, which tells the signals that reached the
 * program too, from a terminal, a scheduler or a kill of the group, from those sent to psrun alone.
 */
#ifndef PSRUN_TARGET_WITNESS_H
#define PSRUN_TARGET_WITNESS_H

#include <stdbool.h>
#include <sys/types.h>

struct witness {
        pid_t pid; /* 0 if there is none */
        int channel;
};

/* Call it with signals blocked. command points into psrun's own arguments. The witness ends when
 * psrun does. If it cannot start, it has seen nothing. */
void witness_init(struct witness *witness, pid_t program, char *const *command);
void witness_deinit(struct witness *witness);

/* Whether the witness got this signal since it was last asked. With patient, it allows a moment
 * for a sender that goes through the processes one by one. */
bool witness_saw(struct witness *witness, int signal_number, bool patient);
/* Until the next call, the witness sends psrun SIGCONT whenever the program is not stopped. */
void witness_stand_guard(struct witness *witness, bool guarding);

#endif
