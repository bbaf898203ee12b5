/* What a session does by the clock: its start and end, polls, intervals and checkpoints. */
#ifndef PSRUN_SESSION_TIMERS_H
#define PSRUN_SESSION_TIMERS_H

#include "psrun/session/session.h"

/* Starts the session's clock. Without a delay, the first interval opens at once. */
void timers_start(struct session *session);
/* The time until the next one is due. */
uint64_t timers_wait_ns(const struct session *session);
void timers_run_due(struct session *session);

#endif
