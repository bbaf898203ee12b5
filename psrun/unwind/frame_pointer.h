/* Frame pointers: following one where there are no rules, and finding one that is not known.
 * Both are guesses, so each is checked against the call that would have made the frame. */
#ifndef PSRUN_UNWIND_FRAME_POINTER_H
#define PSRUN_UNWIND_FRAME_POINTER_H

#include "psrun/space/tasks.h"
#include "psrun/unwind/frame.h"

/* Turns frame into its caller's. is_generated: its code has no file. */
bool frame_pointer_follow(const struct process *process, struct machine_frame *frame,
                          bool is_generated);
/* Sets the frame pointer of frame, whose rules at place depend on it. */
bool frame_pointer_recover(const struct process *process, struct place place,
                           struct machine_frame *frame);

#endif
