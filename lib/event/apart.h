/* Running code in a child process, so that nothing it does stays in this one. */
#ifndef LIB_EVENT_APART_H
#define LIB_EVENT_APART_H

#include <stddef.h>

#include "psprof/error.h"

/* Calls work in a silent child, and brings back what it made of the size bytes at data.
 * If the child dies instead, err->code is EINTR. A lock that another thread holds at the call stays
 * locked in the child for good. */
bool run_apart(void (*work)(void *data), void *data, size_t size, struct error *err);

#endif
