/* The diagnostics that psrun itself makes on what a profile lacks. */
#ifndef PSRUN_SESSION_ACCOUNTING_H
#define PSRUN_SESSION_ACCOUNTING_H

#include "psrun/proc/tasks.h"
#include "psrun/session/plan.h"

/* Compares the CPU time that was sampled with what the kernel charged over the same interval.
 * Call it once an interval, after the sources have made their own diagnostics. */
void accounting_compare(const struct plan *plan, struct cpu_time charged);
/* Says so if a virtual machine's guest ran, which hardware events leave out. */
void accounting_note_guest(const struct plan *plan, struct cpu_time charged);
/* The CPU time that was measured beyond what the kernel charged, if that is more than noise. */
uint64_t accounting_uncharged_ns(const struct plan *plan, struct cpu_time charged);
/* Names the processes, other than the command's own, that are still running. */
void accounting_note_background(const struct plan *plan, int32_t command_pid);

#endif
