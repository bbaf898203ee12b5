/* How busy the machine is just now. */
#ifndef PSRUN_PROC_LOAD_H
#define PSRUN_PROC_LOAD_H

#include <stddef.h>

/* The threads that are on a CPU or wait for one, or 0 if unknown. It allocates nothing. */
size_t load_runnable_threads(void);

#endif
