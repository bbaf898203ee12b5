/* The names of the system calls in which a thread can wait. */
#ifndef PSRUN_PROC_SYSTEM_CALLS_H
#define PSRUN_PROC_SYSTEM_CALLS_H

#include <stdbool.h>

/* NULL for another call. A 32-bit program's go by the names of their 64-bit counterparts. */
const char *system_call_name(long number, bool is_32_bit);

#endif
