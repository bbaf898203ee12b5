/* --report: the overview of a session that has written its documents. */
#ifndef PSRUN_SESSION_OVERVIEW_H
#define PSRUN_SESSION_OVERVIEW_H

#include "psrun/session/session.h"

/* On standard error, if --report was given. A failure is told, and changes nothing else. */
void overview_print(const struct session *session);

#endif
