/* The signal that brings samples. The program can neither block nor reset it, though to the
 * program it seems to have, and what others send under that number still reaches the program. */
#ifndef PSRUN_AGENT_SIGNALS_H
#define PSRUN_AGENT_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/* Linux never sends this one. A real-time signal would need room in the user's queue, and once
 * ulimit -i is used up the kernel sends SIGIO in its place, which ends the program. */
#define SAMPLE_SIGNAL SIGSTKFLT
/* In the kernel's masks. */
#define SAMPLE_BIT (UINT64_C(1) << (SAMPLE_SIGNAL - 1))

/* What the handler calls, with all signals blocked. */
struct signal_taker {
        /* False if the signal is not the agent's. */
        bool (*take)(siginfo_t *info, ucontext_t *context);
        /* The program waits for signals of this number, so this thread must send no more. */
        void (*give_up)(void);
};

void signals_install(struct signal_taker taker);

/* Gives the mask to restore. */
uint64_t signals_block_all(void);
void signals_restore(uint64_t mask);

/* Whether the program believes that the calling thread has the signal blocked. */
bool signals_seem_blocked(void);
/* Unblocks it in a new thread, which inherits that belief. */
void signals_enter_thread(bool seem_blocked);

/* Gives the calling thread a stack for signals, unless it has one. False if it cannot. */
bool signals_have_own_stack(void);

/* Whether the number is the sample's, so that the program's action for it is only remembered. */
bool signals_is_guarded(int number);
/* As sigaction, for that signal. */
void signals_swap_action(const struct sigaction *action, struct sigaction *before);

/* With sampling stopped, as before exec: discards what is pending, and gives the thread the mask
 * that the program believes it has. */
void signals_hand_over(void);
void signals_after_failed_exec(void);

#endif
