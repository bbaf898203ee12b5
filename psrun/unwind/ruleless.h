/* Frames of code without unwinding rules: assembly, generated code, and builds without tables. */
#ifndef PSRUN_UNWIND_RULELESS_H
#define PSRUN_UNWIND_RULELESS_H

#include "psrun/space/tasks.h"
#include "psrun/unwind/frame.h"
#include "psrun/unwind/step.h"

/* Turns frame, whose code is at place, into its caller's: by its instructions, or else by its frame
 * pointer. Each result is checked against the code at the return address. */
enum step_result ruleless_step(const struct process *process, struct place place,
                               struct machine_frame *frame);
/* The same by the surest means alone, for code whose rules are wrong or need a missing register. */
bool ruleless_step_surely(const struct process *process, struct place place,
                          struct machine_frame *frame);
/* Whether frame is that of a stub that calls a fiber's first function, and has no caller itself. */
bool ruleless_is_fiber_stub(const struct process *process, struct place place,
                            const struct machine_frame *frame);

#endif
