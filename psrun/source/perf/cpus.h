/* The CPUs on which anything can run. */
#ifndef PSRUN_SOURCE_PERF_CPUS_H
#define PSRUN_SOURCE_PERF_CPUS_H

#include "psprof/vec.h"

typedef VEC(int) cpu_vec;

/* Appends their numbers, which may have gaps. */
void cpus_list_online(cpu_vec *cpus);

#endif
