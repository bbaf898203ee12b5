/* The CPUs on which anything can run. */
#ifndef PSRUN_SOURCE_PERF_CPUS_H
#define PSRUN_SOURCE_PERF_CPUS_H

#include "psprof/text.h"

typedef VEC(int) cpu_vec;

/* Appends their numbers, which may have gaps. */
void cpus_list_online(cpu_vec *cpus);
/* Appends those that a thread may use, as "0-3,8". False if it is gone. */
bool cpus_describe_affinity(int32_t tid, text_buffer *text);

#endif
