/* The CPUs on which anything can run, and those of one thread. */
#ifndef PSRUN_PROC_CPUS_H
#define PSRUN_PROC_CPUS_H

#include "psprof/vec.h"

typedef VEC(int) cpu_vec;

/* Appends their numbers, which may have gaps. */
void cpus_list_online(cpu_vec *cpus);
/* Those of a thread as a list such as "0-3,8", which the caller frees; or NULL, and a count of 0.
 */
char *cpus_of_thread(int32_t tid, unsigned *count);

#endif
