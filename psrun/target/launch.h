/* The command's process: forked, held until measuring is ready, let go, and imitated at its end. */
#ifndef PSRUN_TARGET_LAUNCH_H
#define PSRUN_TARGET_LAUNCH_H

#include <sys/types.h>

#include "psprof/vec.h"

struct launch {
        pid_t pid;   /* 0 once reaped */
        int channel; /* takes the environment to the child, and a failed exec's errno back */
        bool released;
};

/* Forks a child that waits to become the program at path. Call it before psrun changes anything
 * that a child inherits. If psrun ends first, the child ends without running the program. */
bool launch_hold(struct launch *launch, const char *path, char *const *arguments,
                 struct error *err);
/* Lets the child go, with these NAME=VALUE settings in its environment. */
void launch_release(struct launch *launch, const string_vec *settings);
/* Once the child has ended: the errno with which exec failed, or 0 if it did not. */
int launch_exec_error(const struct launch *launch);
/* Ends a child that is still held. One that was let go is left alone. */
void launch_deinit(struct launch *launch);

/* Ends psrun by a signal, without a core dump that could replace the program's. */
_Noreturn void launch_die_of(int signal_number);

#endif
