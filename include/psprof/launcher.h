/* What a launcher tells each of its tasks through the environment. Strings are NULL if unset. */
#ifndef PSPROF_LAUNCHER_H
#define PSPROF_LAUNCHER_H

#include <stdint.h>

/* rank is -1 outside a parallel job, and rank_count 0 if it is unknown. */
void launcher_find_rank(int32_t *rank, int32_t *rank_count);
/* The name of the one that gave the rank. */
const char *launcher_rank_variable(void);

const char *launcher_launch_id(void);
const char *launcher_batch_id(void);
/* Slurm's. */
const char *launcher_step(void);

#endif
