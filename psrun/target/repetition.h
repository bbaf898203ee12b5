/* Telling apart the runs that a script makes within one launch, as in srun sh -c 'psrun a; psrun
 * b'.
 *
 * The launcher's variables are the same for all of them. So each rank counts its own runs, in a
 * file named after the process that the launcher started, and the ranks arrive at the same numbers.
 */
#ifndef PSRUN_TARGET_REPETITION_H
#define PSRUN_TARGET_REPETITION_H

/* Counts this run, and gives its number from 1. rank_variable is the one that gave the rank. */
unsigned repetition_count(const char *rank_variable, const char *host);

#endif
