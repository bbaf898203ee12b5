/* Finding the command's file, and what about it limits the choice of class. */
#ifndef PSRUN_TARGET_EXECUTABLE_H
#define PSRUN_TARGET_EXECUTABLE_H

#include "psprof/error.h"
#include "psrun/agent/preload_check.h"

#define MD5_TEXT_SIZE 33

struct executable {
        char *path;      /* as the shell would run it */
        char *full_path; /* absolute, without links */
        enum preload_verdict
                verdict; /* to loading the agent into it, or into a script's interpreter */
};

/* Searches PATH as the shell does. On failure, err->code is what exec would give. */
bool executable_find(struct executable *executable, const char *name, struct error *err);
void executable_deinit(struct executable *executable);

bool executable_md5(const char *path, char text[MD5_TEXT_SIZE], struct error *err);

#endif
