/* The calling thread's latest failure. */
#ifndef LIB_PSHWPC_FAILURE_H
#define LIB_PSHWPC_FAILURE_H

/* Exports the public functions. */
#pragma GCC visibility push(default)
#include "pshwpc.h"
#pragma GCC visibility pop

/* Keeps the cause, and gives code. */
__attribute__((format(printf, 2, 3))) int fail(int code, const char *format, ...);

#endif
