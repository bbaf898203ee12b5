/* Generated code that is met as a caller before any record has told of its memory. The agent
 * reports mappings when a sample falls outside those that it knows, which Python's trampolines
 * never cause. */
#ifndef PSRUN_SPACE_LATE_CODE_H
#define PSRUN_SPACE_LATE_CODE_H

#include "psrun/space/tasks.h"

/* Maps the process's stray address, if generated code turns out to be
 * there: by /proc, or after the process has ended by its JIT map. Files are left to the records,
 * since those of an earlier moment may have been others. */
bool late_code_find(struct tasks *tasks, struct process *process);

#endif
