/* The signal that brings samples. The program can neither block nor reset it, though to the
 * program it seems to have, and what others send under that number still reaches the program. */
#ifndef PSRUN_AGENT_SIGNALS_H
#define PSRUN_AGENT_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Away from both ends of the real-time range, from which programs and run-times take theirs. */
#define SAMPLE_SIGNAL 57

void signals_install(void);

/* Gives the mask to restore. */
uint64_t signals_block_all(void);
void signals_restore(uint64_t mask);

/* Whether the program believes that the calling thread has the signal blocked. */
bool signals_seem_blocked(void);
/* Unblocks it in a new thread, which inherits that belief. */
void signals_enter_thread(bool seem_blocked);

/* With sampling paused: discards what is pending, and hands the program's mask on. */
void signals_before_exec(void);
void signals_after_failed_exec(void);

#endif
