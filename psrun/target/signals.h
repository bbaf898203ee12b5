/* Signals as something to read, and their names. */
#ifndef PSRUN_TARGET_SIGNALS_H
#define PSRUN_TARGET_SIGNALS_H

#include <signal.h>
#include <sys/signalfd.h>

#include "psprof/error.h"

/* Blocks the signals, and gives a descriptor from which to read them; or -1. */
int signals_open(const sigset_t *signals, struct error *err);
/* False if none is waiting. Leaves out those that psrun's own failed writes raise. */
bool signals_next(int fd, struct signalfd_siginfo *info);
/* Takes a number, or a name such as USR1 or SIGUSR1 in any letter case. */
bool signals_parse(const char *name, int *signal_number, struct error *err);

#endif
