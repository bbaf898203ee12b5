/* What psrun says on standard error about a session that goes well. */
#ifndef PSRUN_SESSION_ANNOUNCE_H
#define PSRUN_SESSION_ANNOUNCE_H

#include "psrun/session/session.h"

/* Says so if the session is less than what the user would expect. */
void announce_start(const struct session *session);
void announce_progress(const struct session *session);
/* The closing line: samples, class, event and the file. */
void announce_end(const struct session *session);

#endif
