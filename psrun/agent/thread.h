/* Sampling the calling thread, by PAPI or by a timer. */
#ifndef PSRUN_AGENT_THREAD_H
#define PSRUN_AGENT_THREAD_H

#include <signal.h>
#include <ucontext.h>

#include "psrun/agent/channel.h"

struct thread_origin {
        int32_t creator_tid;
        bool signal_seems_blocked;
};

/* What a thread that the caller creates inherits. */
struct thread_origin thread_as_origin(void);

/* Sampling ends by itself when the thread does. outermost lies in its first frame. */
void thread_begin(struct thread_origin origin, const void *outermost);
void thread_begin_first(void);
void thread_restart_in_child(void);

/* Sends its name and CPU time. */
void thread_report_status(void);
void thread_pause(void);
void thread_resume(void);

/* These are for the signal handler. thread_take_signal is false if the signal is not the agent's.
 */
bool thread_take_signal(siginfo_t *info, ucontext_t *context);
void thread_give_up(enum trouble trouble);

#endif
