/* The names of the system calls in which a thread can wait. */
#ifndef PSRUN_PROC_SYSTEM_CALLS_H
#define PSRUN_PROC_SYSTEM_CALLS_H

/* NULL for another call. */
const char *system_call_name(long number);

#endif
