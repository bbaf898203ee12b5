/* What a session does by the clock: its start and end, polls, intervals and checkpoints. */
#ifndef PSRUN_CHORES_H
#define PSRUN_CHORES_H

#include "psrun/session.h"

/* Starts the session's clock. Without a delay, the first interval opens at once. */
void chores_start(struct session *session);
/* The time until the next one is due. */
uint64_t chores_wait_ns(const struct session *session);
void chores_do_due(struct session *session);

#endif
